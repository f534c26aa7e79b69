package remote

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/check"
)

// A Driver reaches one namespace on a server. Its arguments have been checked,
// its batches are not empty, and its contexts have a deadline.
type Driver interface {
	Get(ctx context.Context, key string) ([]byte, error)
	Scan(prefix string) Pager
	Commit(ctx context.Context, batch storage.Batch) error

	// Snapshot returns the pages of a [storage.Snapshotter], and a function to call
	// after the last.
	Snapshot(fence string) (next Pager, end func())

	// Notify must make every client of the server call [Client.Wake] with this sender.
	Notify(ctx context.Context, sender string) error
}

// A Pager returns the next records of a scan, and whether to call it again. In a
// snapshot, a record with no value has been deleted.
type Pager func(ctx context.Context) (records []storage.Write, more bool, err error)

// A Handle is a [storage.Store], a [storage.Notifier] and a [storage.Snapshotter] on
// top of a [Driver].
type Handle struct {
	client    *Client
	namespace string
	driver    Driver
	id        string
	notices   chan struct{}

	life    context.Context
	end     context.CancelFunc
	release func() error
	closing sync.Once
}

// Get implements [storage.Store].
func (h *Handle) Get(ctx context.Context, key string) (value []byte, err error) {
	if err := check.Key(key); err != nil {
		return nil, err
	}
	err = h.call(ctx, "get", func(ctx context.Context) error {
		value, err = h.driver.Get(ctx, key)
		return err
	})
	return value, err
}

// Scan implements [storage.Store]. The time limit is on each page, so a slow
// visit does not use it up.
func (h *Handle) Scan(ctx context.Context, prefix string, visit func(key string, value []byte) error) error {
	if err := check.Prefix(prefix); err != nil {
		return err
	}
	return h.visitPages(ctx, h.driver.Scan(prefix), visit)
}

// Snapshot implements [storage.Snapshotter].
func (h *Handle) Snapshot(ctx context.Context, fence string, visit func(key string, value []byte) error) error {
	if err := check.Key(fence); err != nil {
		return err
	}
	next, end := h.driver.Snapshot(fence)
	defer end()
	return h.visitPages(ctx, next, visit)
}

func (h *Handle) visitPages(ctx context.Context, next Pager, visit func(key string, value []byte) error) error {
	for more := true; more; {
		var records []storage.Write
		if err := h.call(ctx, "scan", func(ctx context.Context) (err error) {
			records, more, err = next(ctx)
			return err
		}); err != nil {
			return err
		}
		for _, r := range records {
			if err := h.usable(ctx); err != nil {
				return err
			}
			if err := visit(r.Key, r.Value); err != nil {
				return err
			}
		}
	}
	return nil
}

// Commit implements [storage.Store].
func (h *Handle) Commit(ctx context.Context, batch storage.Batch) error {
	if err := check.Batch(batch, h.client.limits); err != nil {
		return err
	}
	if h.client.ReadOnly {
		return fmt.Errorf("%s: commit: %w", h.client.backend, storage.ErrReadOnly)
	}
	if len(batch.Writes) == 0 {
		return h.usable(ctx)
	}
	return h.call(ctx, "commit", func(ctx context.Context) error { return h.driver.Commit(ctx, batch) })
}

// Limits implements [storage.Store].
func (h *Handle) Limits() storage.Limits { return h.client.limits }

// Notify implements [storage.Notifier].
func (h *Handle) Notify(ctx context.Context) error {
	return h.call(ctx, "notify", func(ctx context.Context) error { return h.driver.Notify(ctx, h.id) })
}

// Notices implements [storage.Notifier].
func (h *Handle) Notices() <-chan struct{} { return h.notices }

// Close implements [storage.Store]. It ends the calls in progress.
func (h *Handle) Close() (err error) {
	h.closing.Do(func() {
		h.end()
		h.client.forget(h)
		if h.release != nil {
			err = h.release()
		}
	})
	return err
}

func (h *Handle) usable(ctx context.Context) error {
	if h.life.Err() != nil {
		return storage.ErrClosed
	}
	return ctx.Err()
}

// call runs f until the caller gives up, the handle closes or time runs out,
// and says which of them it was.
func (h *Handle) call(ctx context.Context, operation string, f func(context.Context) error) error {
	if err := h.usable(ctx); err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, h.client.timeout)
	defer cancel()
	defer context.AfterFunc(h.life, cancel)()

	err := f(limited)
	if err == nil || errors.Is(err, storage.ErrNotFound) || errors.Is(err, storage.ErrConflict) {
		return err
	}
	if ended := h.usable(ctx); ended != nil && !errors.Is(err, ended) {
		err = fmt.Errorf("%w: %w", ended, err)
	} else if ended == nil && limited.Err() != nil {
		err = fmt.Errorf("gave up after %v: %w", h.client.timeout, err)
	}
	return fmt.Errorf("%s: %s: %w", h.client.backend, operation, err)
}
