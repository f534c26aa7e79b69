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
	"slices"
	"strings"
	"sync"

	"github.com/tinyhumansai/tinyeventqueues/internal/location"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/check"
)

// A Store is one handle on records in memory. It is a [storage.Store], a
// [storage.Locker] and a [storage.Notifier].
type Store struct {
	*shared
	notices chan struct{}
}

// shared is what the handles on one set of records have in common.
type shared struct {
	mu      sync.Mutex
	records map[string][]byte
	locks   map[string]*Store
	open    map[*Store]bool
}

// New returns a handle on a new, empty set of records.
func New() *Store {
	return (&shared{
		records: map[string][]byte{},
		locks:   map[string]*Store{},
		open:    map[*Store]bool{},
	}).handle()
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

// Reopen returns another handle on the same records, as a restarted process or
// a second one would have. It works whether or not s is closed.
func (s *Store) Reopen() *Store { return s.handle() }

func (d *shared) handle() *Store {
	s := &Store{shared: d, notices: make(chan struct{}, 1)}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.open[s] = true
	return s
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
	var keys []string
	err := s.locked(ctx, func() error {
		for key := range s.records {
			if strings.HasPrefix(key, prefix) {
				keys = append(keys, key)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	slices.Sort(keys)
	for _, key := range keys {
		value, err := s.Get(ctx, key)
		if errors.Is(err, storage.ErrNotFound) {
			continue
		}
		if err != nil {
			return err
		}
		if err := visit(key, value); err != nil {
			return err
		}
	}
	return nil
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

// Limits implements [storage.Store]. They are the least that the port allows,
// so what works in memory works on every backend.
func (s *Store) Limits() storage.Limits {
	return storage.Limits{Writes: 900, ValueBytes: 768 << 10, BatchBytes: 4 << 20}
}

// Close implements [storage.Store]. The records stay for other handles.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, s)
	for name, holder := range s.locks {
		if holder == s {
			delete(s.locks, name)
		}
	}
	return nil
}
