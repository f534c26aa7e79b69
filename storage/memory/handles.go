package memory

import (
	"context"
	"sync"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/check"
)

// TryLock implements [storage.Locker]. Closing the handle stands for the end of
// its process.
func (s *Store) TryLock(name string) (unlock func(), err error) {
	if err := check.LockName(name); err != nil {
		return nil, err
	}
	err = s.locked(context.Background(), func() error {
		if s.locks[name] != nil {
			return storage.ErrLocked
		}
		s.locks[name] = s
		return nil
	})
	if err != nil {
		return nil, err
	}
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.locks[name] == s {
			delete(s.locks, name)
		}
	}), nil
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
