package remotetest

import (
	"context"
	"errors"
	"strconv"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/testserver"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// Step returns an owner's nth commit, counting from 0. It moves "head" on to n,
// and adds the record "step/n".
func Step(n int) storage.Batch {
	value := strconv.Itoa(n)
	condition := storage.Condition{Key: "head"}
	if n > 0 {
		condition.Value = []byte(strconv.Itoa(n - 1))
	}
	return storage.Batch{
		Conditions: []storage.Condition{condition},
		Writes:     []storage.Write{{Key: "head", Value: []byte(value)}, {Key: "step/" + value, Value: []byte(value)}},
	}
}

// Advance commits Step(n), unless an earlier try with an unknown outcome has.
func Advance(ctx context.Context, s storage.Store, n int) error {
	err := s.Commit(ctx, Step(n))
	if errors.Is(err, storage.ErrConflict) {
		if head, err := s.Get(ctx, "head"); err != nil || string(head) == strconv.Itoa(n) {
			return err
		}
	}
	return err
}

// Is ends the test unless got is, or wraps, want.
func Is(t *testing.T, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("%s: got error %v, want %v", what, got, want)
	}
}

// Has ends the test unless the key has the wanted value.
func Has(t *testing.T, s storage.Store, key, want string) {
	t.Helper()
	if got, err := s.Get(t.Context(), key); err != nil || string(got) != want {
		t.Fatalf("Get %s = %q, %v; want %q", key, got, err, want)
	}
}

// Eventually polls for something that a server does in its own time.
func Eventually(t *testing.T, try func() error) {
	t.Helper()
	for deadline := time.Now().Add(testserver.WaitTimeout); ; time.Sleep(20 * time.Millisecond) {
		err := try()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("after %v: %v", testserver.WaitTimeout, err)
		}
	}
}

// Wakes checks that a notice, repeated as [storage.Notifier] asks, arrives.
func Wakes(t *testing.T, from, to storage.Notifier) {
	t.Helper()
	Eventually(t, func() error {
		select {
		case <-to.Notices():
			return nil
		default:
			return errors.Join(errors.New("no notice arrived"), from.Notify(t.Context()))
		}
	})
}
