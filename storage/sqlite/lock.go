package sqlite

import (
	"errors"
	"io/fs"
	"os"
	"runtime"

	"github.com/gofrs/flock"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// lockFile locks the file at path, which exists only while it is locked or its
// holder has died.
func lockFile(path string) (release func(), err error) {
	for {
		lock := flock.New(path)
		locked, err := lock.TryLock()
		if err != nil {
			return nil, err
		}
		if !locked {
			return nil, storage.ErrLocked
		}
		current, err := stillAtPath(lock)
		if current {
			return func() { removeLock(lock) }, nil
		}
		if err := errors.Join(err, lock.Unlock()); err != nil {
			return nil, err
		}
	}
}

// probeLock is lockFile for a read-only handle. It tells whether the lock is free,
// and neither keeps it nor creates or removes its file.
func probeLock(path string) (release func(), err error) {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	locked, err := lock.TryLock()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return func() {}, nil
	case err != nil:
		return nil, err
	case !locked:
		return nil, storage.ErrLocked
	}
	return func() {}, lock.Unlock()
}

// stillAtPath reports false if the last holder removed the file after we opened
// it. A lock on that file would keep nobody out.
func stillAtPath(lock *flock.Flock) (bool, error) {
	held, err := lock.Stat()
	if err != nil {
		return false, err
	}
	named, err := os.Stat(lock.Path())
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil && os.SameFile(held, named), err
}

// removeLock never removes a file that somebody else holds: Unix removes it while
// we still do, and Windows refuses to remove one that is open. A file that stays
// behind does no harm.
func removeLock(lock *flock.Flock) {
	if runtime.GOOS == "windows" {
		defer os.Remove(lock.Path())
	} else {
		_ = os.Remove(lock.Path())
	}
	_ = lock.Unlock()
}
