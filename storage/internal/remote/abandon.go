package remote

import (
	"context"

	"github.com/tinyhumansai/tinyeventqueues/internal/panics"
)

// Abandonable waits for a driver's call that takes no context, but only until ctx ends.
// If the call succeeds after that, its result goes to discard.
func Abandonable[T any](ctx context.Context, call func() (T, error), discard func(T)) (none T, _ error) {
	if err := ctx.Err(); err != nil {
		return none, err
	}
	var result T
	done := make(chan error)
	go func() {
		err := panics.Call(func() (err error) {
			result, err = call()
			return err
		})
		select {
		case done <- err:
		case <-ctx.Done():
			if err == nil {
				discard(result)
			}
		}
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
