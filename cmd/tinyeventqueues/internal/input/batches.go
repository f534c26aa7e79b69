package input

import (
	"context"
	"errors"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	batchEvents = 1000
	batchBytes  = 4 << 20
)

// Batches gives store the events, each time all that have been read
// since the last. So a file shares a sync between many events, and an event from
// a pipe waits for nothing. It tells bad of each [*BadLine].
func (r *Reader) Batches(ctx context.Context, store func([]event.Event) error, bad func(error)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	read := make(chan event.Event, batchEvents)
	var readErr error
	go func() {
		defer close(read)
		for e, err := range r.Events(ctx) {
			switch {
			case err == nil:
				read <- e
			case errors.As(err, new(*BadLine)):
				bad(err)
			default:
				readErr = err
			}
		}
	}()

	var storeErr error
	for e := range read {
		batch := []event.Event{e}
		for size := 0; len(read) > 0 && len(batch) < batchEvents && size < batchBytes; size += len(e.Text) + len(e.Raw) {
			e = <-read
			batch = append(batch, e)
		}
		// After a failure the loop only lets the reader run out.
		if storeErr == nil {
			if storeErr = store(batch); storeErr != nil {
				cancel()
			}
		}
	}
	if storeErr != nil {
		return storeErr
	}
	return readErr
}
