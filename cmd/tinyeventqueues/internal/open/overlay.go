package open

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"strings"
	"sync"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// An overlay lets a pipeline run on a store without changing it. Reads fall through
// to the store, and commits stay in memory.
type overlay struct {
	storage.Store

	mu      sync.Mutex
	written map[string][]byte   // nil for a deleted key
	assumed []storage.Condition // the commits' conditions on keys that only the store has
}

func newOverlay(store storage.Store) *overlay {
	return &overlay{Store: store, written: map[string][]byte{}}
}

func (o *overlay) Get(ctx context.Context, key string) ([]byte, error) {
	o.mu.Lock()
	value, written := o.written[key]
	o.mu.Unlock()
	switch {
	case !written:
		return o.Store.Get(ctx, key)
	case value == nil:
		return nil, storage.ErrNotFound
	}
	return value, nil
}

func (o *overlay) Scan(ctx context.Context, prefix string, visit func(string, []byte) error) error {
	o.mu.Lock()
	written := maps.Clone(o.written)
	o.mu.Unlock()
	for key, value := range written {
		if value != nil && strings.HasPrefix(key, prefix) {
			if err := visit(key, value); err != nil {
				return err
			}
		}
	}
	return o.Store.Scan(ctx, prefix, func(key string, value []byte) error {
		if _, hidden := written[key]; hidden {
			return nil
		}
		return visit(key, value)
	})
}

// Commit leaves the conditions on the store's own records for [overlay.verify].
func (o *overlay) Commit(_ context.Context, batch storage.Batch) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, c := range batch.Conditions {
		if value, written := o.written[c.Key]; !written {
			o.assumed = append(o.assumed, c)
		} else if !bytes.Equal(value, c.Value) {
			return storage.ErrConflict
		}
	}
	for _, w := range batch.Writes {
		o.written[w.Key] = w.Value
	}
	return nil
}

// TryLock always succeeds, so that the pipeline waits for no earlier owner.
func (o *overlay) TryLock(string) (unlock func(), err error) { return func() {}, nil }

var errChanged = errors.New("the store changed while it was being read")

// verify returns errChanged if another process has committed since the pipeline loaded
// the store. Every commit replaces the head record, on which the pipeline's own commits
// are conditional, so it is enough to test those conditions again.
func (o *overlay) verify(ctx context.Context) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, c := range o.assumed {
		value, err := o.Store.Get(ctx, c.Key)
		if err != nil && !errors.Is(err, storage.ErrNotFound) {
			return err
		}
		if !bytes.Equal(value, c.Value) {
			return errChanged
		}
	}
	return nil
}
