// Package memory is the storage backend that keeps nothing beyond the process.
// It serves tests, replays and simulations: it starts no goroutine, reads no
// clock and scans in key order.
package memory

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tinyhumansai/tinyeventqueues/internal/location"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/check"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/lockset"
)

// A Store is one handle on records in memory. It is a [storage.Store], a
// [storage.Locker], a [storage.Notifier] and a [storage.Snapshotter].
type Store struct {
	*shared
	locks   lockset.Set
	notices chan struct{}
}

// shared is what the handles on one set of records have in common.
type shared struct {
	heldLocks sync.Map // by name

	mu      sync.Mutex
	records map[string][]byte
	open    map[*Store]bool
}

// New returns a handle on a new, empty set of records.
func New() *Store {
	return (&shared{records: map[string][]byte{}, open: map[*Store]bool{}}).newHandle()
}

// Open is [New] for the URL "memory:". Every call makes a separate store, so a
// namespace is accepted and changes nothing.
func Open(ctx context.Context, url string) (*Store, error) {
	text, _, err := location.Local(url, "memory")
	if err != nil {
		return nil, fmt.Errorf("memory: %w", err)
	}
	if text != "" && text != "//" {
		return nil, errors.New(`memory: the URL takes no path; write "memory:"`)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return New(), nil
}

// OpenReadOnly fails with [storage.ErrNoStore] for every URL that [Open] takes,
// since no store in memory exists before it is opened.
func OpenReadOnly(ctx context.Context, url string) (*Store, error) {
	_, err := Open(ctx, url)
	return nil, cmp.Or(err, storage.ErrNoStore)
}

// locked runs f with the records to itself, if the handle is still open.
func (s *Store) locked(ctx context.Context, f func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.open[s] {
		return storage.ErrClosed
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return f()
}

// Get implements [storage.Store].
func (s *Store) Get(ctx context.Context, key string) (value []byte, err error) {
	if err := check.Key(key); err != nil {
		return nil, err
	}
	err = s.locked(ctx, func() error {
		value = s.records[key]
		if value == nil {
			return storage.ErrNotFound
		}
		return nil
	})
	return value, err
}

// Scan implements [storage.Store]. It visits records in key order.
func (s *Store) Scan(ctx context.Context, prefix string, visit func(key string, value []byte) error) error {
	if err := check.Prefix(prefix); err != nil {
		return err
	}
	records := map[string][]byte{}
	err := s.locked(ctx, func() error {
		for key, value := range s.records {
			if strings.HasPrefix(key, prefix) {
				records[key] = value
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(records)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := visit(key, records[key]); err != nil {
			return err
		}
	}
	return nil
}

// Snapshot implements [storage.Snapshotter]. In memory, every scan is one.
func (s *Store) Snapshot(ctx context.Context, _ string, visit func(key string, value []byte) error) error {
	return s.Scan(ctx, "", visit)
}

// Commit implements [storage.Store].
func (s *Store) Commit(ctx context.Context, batch storage.Batch) error {
	if err := check.Batch(batch, s.Limits()); err != nil {
		return err
	}
	return s.locked(ctx, func() error {
		for _, c := range batch.Conditions {
			if !bytes.Equal(s.records[c.Key], c.Value) {
				return storage.ErrConflict
			}
		}
		for _, w := range batch.Writes {
			if w.Value == nil {
				delete(s.records, w.Key)
			} else {
				s.records[w.Key] = w.Value
			}
		}
		return nil
	})
}

// Limits implements [storage.Store]. They are the least that the interface allows,
// so what works in memory works on every backend.
func (s *Store) Limits() storage.Limits {
	return storage.Limits{Writes: 900, ValueBytes: 768 << 10, BatchBytes: 4 << 20}
}
