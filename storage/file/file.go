// Package file is the storage backend on plain files, through bbolt. Each
// namespace is the file DIR/NAME.bolt, which one handle has open at a time.
//
// A commit is synced before it returns. The files and folders that the package
// creates are private to the user. A deleted or replaced value is overwritten within
// ten minutes, on Close, and after a crash by the next handle's first commit.
//
// The file NAME.bolt.used shows that NAME.bolt has been a store, so that one which is
// cut to no bytes is not taken for new. While the store is open, it also holds the
// number of the last commit, so that the loss of that commit is noticed after a crash.
package file

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"time"

	"go.etcd.io/bbolt"
	"golang.org/x/sync/semaphore"

	"github.com/tinyhumansai/tinyeventqueues/internal/location"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/check"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/localfile"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/lockset"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/paging"
)

// A Store is the one handle on a namespace's file. It is a [storage.Store], a
// [storage.Locker], a [storage.Snapshotter] and a [storage.Scrubber].
type Store struct {
	path     string
	readOnly bool
	locks    lockset.Set

	mutex      *semaphore.Weighted // guards the fields below; a context can end the wait for it
	db         *database           // nil once closed
	recorder   localfile.CommitRecorder
	committed  bool        // this handle has made a commit
	scrubTimer *time.Timer // set only while free pages may hold old values, so an idle store never wakes
}

// Open opens "file:DIR" or "file:DIR?namespace=NAME", and creates the folder and
// the file if need be. The path is literal, not percent-encoded. If another
// handle has the namespace open, it fails at once with [storage.ErrLocked].
func Open(ctx context.Context, url string) (*Store, error) { return open(ctx, url, false) }

// OpenReadOnly is [Open] for a caller that only reads. It creates and changes
// nothing, and fails with [storage.ErrNoStore] if the namespace has no file yet.
func OpenReadOnly(ctx context.Context, url string) (*Store, error) { return open(ctx, url, true) }

func open(ctx context.Context, url string, readOnly bool) (*Store, error) {
	path, err := pathOf(url)
	if err != nil {
		return nil, err
	}
	s := &Store{path: path, readOnly: readOnly, mutex: semaphore.NewWeighted(1)}
	s.recorder.Markers = markersOf(path)
	err = ctx.Err()
	switch {
	case err != nil:
	case readOnly:
		s.db, err = openForReading(path)
	default:
		s.db, err = openForWriting(path)
	}
	if err != nil {
		return nil, failed("open", path, err)
	}
	return s, nil
}

// pathOf returns the file of the namespace that a URL names.
func pathOf(url string) (string, error) {
	dir, namespace, err := location.Path(url, "file")
	if err != nil {
		return "", fmt.Errorf("file: %w", err)
	}
	return filepath.Join(dir, namespace+".bolt"), nil
}

// Get implements [storage.Store].
func (s *Store) Get(ctx context.Context, key string) (value []byte, err error) {
	if err := check.Key(key); err != nil {
		return nil, err
	}
	err = s.use(ctx, reading, func(records *bbolt.Bucket) (err error) {
		value, err = load(records, []byte(key))
		return err
	})
	if err == nil && value == nil {
		return nil, storage.ErrNotFound
	}
	return value, err
}

// Scan implements [storage.Store].
func (s *Store) Scan(ctx context.Context, prefix string, visit func(key string, value []byte) error) error {
	return paging.Scan(ctx, prefix, visit, func(page *paging.Page) error {
		return s.use(ctx, reading, func(records *bbolt.Bucket) error { return fill(records, page) })
	})
}

// Snapshot implements [storage.Snapshotter]. The handle's other calls wait until it
// returns, because bbolt cannot grow its file under a reader.
func (s *Store) Snapshot(ctx context.Context, _ string, visit func(key string, value []byte) error) error {
	return s.locked(ctx, func() error {
		return paging.Scan(ctx, "", visit, func(page *paging.Page) error {
			return s.transact(reading, func(records *bbolt.Bucket) error { return fill(records, page) })
		})
	})
}

// Commit implements [storage.Store].
func (s *Store) Commit(ctx context.Context, batch storage.Batch) error {
	if err := check.Batch(batch, limits); err != nil {
		return err
	}
	if s.readOnly {
		return failed(string(writing), s.path, storage.ErrReadOnly)
	}
	return s.use(ctx, writing, func(records *bbolt.Bucket) error {
		for _, c := range batch.Conditions {
			value, err := load(records, []byte(c.Key))
			if err != nil {
				return err
			}
			if !bytes.Equal(value, c.Value) {
				return storage.ErrConflict
			}
		}
		for _, w := range batch.Writes {
			if err := save(records, []byte(w.Key), w.Value); err != nil {
				return err
			}
		}
		return nil
	})
}

var limits = storage.Limits{Writes: 4000, ValueBytes: 4 << 20, BatchBytes: 8 << 20}

// Limits implements [storage.Store].
func (s *Store) Limits() storage.Limits { return limits }

// TryLock implements [storage.Locker]. The handle has the namespace to itself,
// so every other holder is gone.
func (s *Store) TryLock(name string) (unlock func(), err error) { return s.locks.TryLock(name) }

// Close implements [storage.Store].
func (s *Store) Close() error {
	_ = s.mutex.Acquire(context.Background(), 1) // Only the end of its context makes it fail.
	defer s.mutex.Release(1)
	db := s.db
	if db == nil {
		return nil
	}
	s.db = nil
	s.locks.Close()
	if s.scrubTimer != nil {
		s.scrubTimer.Stop()
		_ = db.zeroFreePages() // If the disk fails, the next handle that commits does it.
	}
	s.recorder.Clear()
	s.recorder.Close()
	return failed("close", s.path, db.close())
}

// use runs f in a transaction, once the handle is free.
func (s *Store) use(ctx context.Context, mode access, f func(records *bbolt.Bucket) error) error {
	return s.locked(ctx, func() error { return s.transact(mode, f) })
}

// transact runs f in a transaction. The caller holds the mutex.
func (s *Store) transact(mode access, f func(records *bbolt.Bucket) error) error {
	var commit localfile.Commit
	err := s.db.transact(mode, func(tx *bbolt.Tx) error {
		commit.Number = uint64(tx.ID())
		records := tx.Bucket(rootName)
		if records == nil {
			return errDamaged
		}
		return f(records)
	})
	if err == nil && mode == writing {
		s.recorder.Record(commit)
		s.scheduleScrub()
	}
	return failed(string(mode), s.path, err)
}

// locked runs f with the mutex held, if the handle is still open.
func (s *Store) locked(ctx context.Context, f func() error) error {
	if err := s.mutex.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.mutex.Release(1)
	if s.db == nil {
		return storage.ErrClosed
	}
	return f()
}

// failed adds the operation and the file to err, which may be nil.
func failed(operation, path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("file: %s %s: %w", operation, path, err)
}
