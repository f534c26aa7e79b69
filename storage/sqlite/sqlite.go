// Package sqlite is the storage backend on one SQLite file, which several
// processes on a machine may open at once. It needs no cgo.
//
// A commit is synced to the write-ahead log before it returns. Later commits reuse
// the space of a deleted or replaced value. Every copy of such a value is overwritten
// within half an hour, on Close, and after a crash by the next handle that commits.
// A handle that only reads changes neither the file nor the log.
//
// Beside the file at PATH are SQLite's own PATH-wal and PATH-shm, and a folder
// PATH-locks for locks and notices. Everything that the package creates is
// private to the user. The path must be on a local disk.
package sqlite

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/internal/panics"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/check"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/lockset"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/paging"
)

// A Store is a handle on one namespace of a file. It is a [storage.Store], a
// [storage.Locker], a [storage.Notifier], a [storage.Verifier], a [storage.Snapshotter]
// and a [storage.Scrubber].
type Store struct {
	path        string
	readOnly    bool
	locks       lockset.Set
	notifier    *notifier
	checkpoints sync.WaitGroup

	// mutex guards the fields below. It is a channel so that a context can end the
	// wait for it.
	mutex      chan struct{}
	table      *table // nil once closed
	busySignal *signalFile
	scrub      scrubSchedule
	logged     logSize
}

// Get implements [storage.Store].
func (s *Store) Get(ctx context.Context, key string) (value []byte, err error) {
	if err := check.Key(key); err != nil {
		return nil, err
	}
	err = s.use(ctx, "read", func(t *table) (err error) {
		value, err = t.get(key)
		return err
	})
	if err == nil && value == nil {
		return nil, storage.ErrNotFound
	}
	return value, err
}

// Scan implements [storage.Store]. Its cost depends only on the records that
// it visits.
func (s *Store) Scan(ctx context.Context, prefix string, visit func(key string, value []byte) error) error {
	return paging.Scan(ctx, prefix, visit, func(page *paging.Page) error {
		return s.use(ctx, "scan", func(t *table) error { return t.fill(page) })
	})
}

// Commit implements [storage.Store].
func (s *Store) Commit(ctx context.Context, batch storage.Batch) error {
	if err := check.Batch(batch, s.Limits()); err != nil {
		return err
	}
	if s.readOnly {
		return s.failed("commit to", storage.ErrReadOnly)
	}
	waiting := false
	return s.use(ctx, "commit to", func(t *table) error {
		if !waiting && s.busySignal.changed() {
			time.Sleep(yieldTime)
		}
		s.scheduleScrub()
		err := t.apply(batch)
		waiting = isBusy(err)
		if waiting {
			_ = s.busySignal.change() // Without it the wait is only longer.
			s.busySignal.changed()    // This handle must not give way to its own signal.
		} else if err == nil {
			s.noteLogged(batch)
			s.scrubAtStart(t)
		}
		return err
	})
}

const maxValueBytes = 4 << 20

// Limits implements [storage.Store].
func (s *Store) Limits() storage.Limits {
	return storage.Limits{Writes: 4000, ValueBytes: maxValueBytes, BatchBytes: 8 << 20}
}

// TryLock implements [storage.Locker] with a lock of the operating system.
func (s *Store) TryLock(name string) (unlock func(), err error) { return s.locks.TryLock(name) }

// Notify implements [storage.Notifier]. The sender gets the notice too.
func (s *Store) Notify(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.failed("notify", s.notifier.notify())
}

// Notices implements [storage.Notifier]. A notice takes a millisecond or two
// soon after another, and up to a second after a quiet spell.
func (s *Store) Notices() <-chan struct{} { return s.notifier.listen() }

// BetweenCommits calls f while this handle holds none of SQLite's locks, and keeps
// its other calls waiting meanwhile. A program that suspends itself does so in f,
// since otherwise it may keep every other process from committing.
func (s *Store) BetweenCommits(f func()) {
	s.mutex <- struct{}{}
	defer func() { <-s.mutex }()
	f()
}

// Close implements [storage.Store].
func (s *Store) Close() (err error) {
	defer s.checkpoints.Wait()
	s.mutex <- struct{}{}
	defer func() { <-s.mutex }()
	if s.table == nil {
		return nil
	}
	defer panics.ToError(&err)
	defer s.locks.Close()
	t := s.table
	s.table = nil
	s.scrub.finish(t)
	if s.notifier != nil {
		err = s.notifier.close()
	}
	if s.busySignal != nil {
		err = errors.Join(err, s.busySignal.close())
	}
	return s.failed("close", errors.Join(err, t.close()))
}

// use runs f with the mutex held, and runs it again for as long as another process has
// the file locked. Statements are short, so they do not watch ctx, which would cost
// a goroutine each.
func (s *Store) use(ctx context.Context, operation string, f func(*table) error) error {
	return s.failed(operation, whileBusy(ctx, func() (err error) {
		select {
		case s.mutex <- struct{}{}:
			defer func() { <-s.mutex }()
		case <-ctx.Done():
			return ctx.Err()
		}
		if s.table == nil {
			return storage.ErrClosed
		}
		defer panics.ToError(&err)
		return f(s.table)
	}))
}
