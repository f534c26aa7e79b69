// Package host is the storage backend on the documents that a TinyBus host
// serves to a module.
//
// The host may swap the database behind its address between any two calls, and
// gives no notice. So each database gets a random id, which starts the id of
// every record in it, and an anchor document that exists nowhere else. A commit
// checks the anchor. A record that is read shows by its id which database it is from.
// An answer of "not found" could come from any database, so it is checked against
// the anchor too.
//
// On a host with transactions, a steady commit is one call, and so is a Get of a
// key that exists. Other hosts change only one document at a time, so a commit
// goes through a write-ahead log, which wal.go describes.
//
// A key always maps to the same document id, so that rewriting it reuses the host's
// row. Deleting a document frees no row there.
package host

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/check"
)

// A Store is a handle on the host's storage. It is a [storage.Store] and a
// [storage.Binder].
type Store struct {
	service *service
	bound   atomic.Pointer[database]
}

// Open asks the storage at route, with one call, whether it has transactions.
// It reads and writes no document. The peer stays the caller's to close.
func Open(ctx context.Context, peer *bus.Peer, route Route) (*Store, error) {
	s := &service{peer: peer, object: route.object()}
	var reply struct {
		Capabilities []string `json:"capabilities"`
	}
	if err := s.call(ctx, "Capabilities", nil, &reply); err != nil {
		return nil, err
	}
	s.transactions = slices.Contains(reply.Capabilities, "transactions") && slices.Contains(reply.Capabilities, "validated_batch")
	return &Store{service: s}, nil
}

// Bind implements [storage.Binder]. It marks a database that it has not seen.
func (s *Store) Bind(ctx context.Context) (database string, err error) {
	db, err := identify(ctx, s.service)
	if err != nil {
		return "", err
	}
	s.bound.Store(db)
	return db.id, nil
}

// database returns the bound database, and binds a new handle.
func (s *Store) database(ctx context.Context) (*database, error) {
	if db := s.bound.Load(); db != nil {
		return db, nil
	}
	db, err := identify(ctx, s.service)
	if err != nil {
		return nil, err
	}
	s.bound.CompareAndSwap(nil, db)
	return s.bound.Load(), nil
}

// Get implements [storage.Store].
func (s *Store) Get(ctx context.Context, key string) ([]byte, error) {
	if err := check.Key(key); err != nil {
		return nil, err
	}
	db, err := s.database(ctx)
	if err != nil {
		return nil, err
	}
	found, err := db.protocol.read(ctx, key)
	if err == nil && found.value == nil {
		err = storage.ErrNotFound
	}
	return found.value, err
}

// Scan implements [storage.Store].
func (s *Store) Scan(ctx context.Context, prefix string, visit func(key string, value []byte) error) error {
	if err := check.Prefix(prefix); err != nil {
		return err
	}
	db, err := s.database(ctx)
	if err != nil {
		return err
	}
	if err := db.protocol.scan(ctx, collectionOf(prefix), prefix, visit); err != nil || prefix != "" {
		return err
	}
	return db.protocol.scan(ctx, bulkCollection, prefix, visit)
}

// Commit implements [storage.Store].
func (s *Store) Commit(ctx context.Context, batch storage.Batch) error {
	if err := check.Batch(batch, s.Limits()); err != nil {
		return err
	}
	db, err := s.database(ctx)
	if err != nil {
		return err
	}
	return db.protocol.commit(ctx, batch)
}

// Limits implements [storage.Store]. The host takes 1,000 checks, one of which
// is the anchor's, and 8 MiB of JSON, in which values are base64.
func (s *Store) Limits() storage.Limits {
	return storage.Limits{Writes: 999, ValueBytes: 1 << 20, BatchBytes: 5 << 20}
}

// Close implements [storage.Store].
func (s *Store) Close() error {
	s.service.closed.Store(true)
	return nil
}
