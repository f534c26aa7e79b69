package memory

import (
	"context"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// Reopen returns another handle on the same records, as a restarted process or
// a second one would have. It works whether or not s is closed.
func (s *Store) Reopen() *Store { return s.newHandle() }

func (d *shared) newHandle() *Store {
	s := &Store{shared: d, notices: make(chan struct{}, 1)}
	s.locks.Acquire = d.acquire
	d.mu.Lock()
	defer d.mu.Unlock()
	d.open[s] = true
	return s
}

// Close implements [storage.Store]. The records stay for other handles.
func (s *Store) Close() error {
	s.locks.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, s)
	return nil
}

// TryLock implements [storage.Locker]. Closing the handle stands for the end of
// its process.
func (s *Store) TryLock(name string) (unlock func(), err error) { return s.locks.TryLock(name) }

func (d *shared) acquire(name string) (release func(), err error) {
	if _, held := d.heldLocks.LoadOrStore(name, true); held {
		return nil, storage.ErrLocked
	}
	return func() { d.heldLocks.Delete(name) }, nil
}

// Notify implements [storage.Notifier].
func (s *Store) Notify(ctx context.Context) error {
	return s.locked(ctx, func() error {
		for other := range s.open {
			if other == s {
				continue
			}
			select {
			case other.notices <- struct{}{}:
			default:
			}
		}
		return nil
	})
}

// Notices implements [storage.Notifier].
func (s *Store) Notices() <-chan struct{} { return s.notices }
