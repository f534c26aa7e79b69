// Package lockset keeps the locks that one handle holds, for backends that
// implement [storage.Locker].
package lockset

import (
	"sync"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/check"
)

// A Set is a handle's locks. The zero value suits a backend that allows one
// handle at a time, where nobody else can hold a lock.
type Set struct {
	// Acquire, if set, takes a lock against other handles.
	Acquire func(name string) (release func(), err error)

	mu     sync.Mutex
	held   map[string]func()
	closed bool
}

// TryLock implements [storage.Locker].
func (s *Set) TryLock(name string) (unlock func(), err error) {
	if err := check.LockName(name); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, storage.ErrClosed
	}
	if s.held[name] != nil {
		return nil, storage.ErrLocked
	}
	release := func() {}
	if s.Acquire != nil {
		if release, err = s.Acquire(name); err != nil {
			return nil, err
		}
	}
	if s.held == nil {
		s.held = map[string]func(){}
	}
	s.held[name] = release
	return sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if !s.closed {
			delete(s.held, name)
			release()
		}
	}), nil
}

// Close releases every lock and refuses new ones.
func (s *Set) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, release := range s.held {
		release()
	}
	s.held, s.closed = nil, true
}
