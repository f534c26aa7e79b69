package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/tinyhumansai/tinyeventqueues/internal/location"
	"github.com/tinyhumansai/tinyeventqueues/internal/panics"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/localfile"
)

// Open opens "sqlite:PATH" or "sqlite:PATH?namespace=NAME", and creates the file
// and its folders if need be. The path is literal, not percent-encoded. A file
// that is not one of this package's stores is refused and left as it is. So is
// one of up to 16 MiB that fails [Store.Verify], and a store that has been cut to
// no bytes, which gives [storage.ErrEmptied]. A store whose write-ahead log has lost
// commits since a crash gives [storage.ErrLostCommits].
func Open(ctx context.Context, url string) (*Store, error) { return openURL(ctx, url, false) }

// OpenReadOnly is [Open] for a caller that only reads. It changes neither the file
// nor its log, leaves no new file, and fails with [storage.ErrNoStore] if there is
// no store yet. Its TryLock only tells whether a lock is free.
func OpenReadOnly(ctx context.Context, url string) (*Store, error) { return openURL(ctx, url, true) }

func openURL(ctx context.Context, url string, readOnly bool) (*Store, error) {
	path, namespace, err := location.Path(url, "sqlite")
	if err != nil {
		return nil, fmt.Errorf("sqlite: %w", err)
	}
	s := &Store{path: path, readOnly: readOnly, mutex: make(chan struct{}, 1)}
	if err := s.open(ctx, namespace); err != nil {
		return nil, s.failed("open", errors.Join(err, s.Close()))
	}
	return s, nil
}

func (s *Store) open(ctx context.Context, namespace string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if !s.readOnly {
		if err := createFile(s.path); err != nil {
			return err
		}
	}
	// Without links in the path, every process agrees on the files beside it.
	path, err := filepath.EvalSymlinks(s.path)
	if s.readOnly && errors.Is(err, fs.ErrNotExist) {
		return storage.ErrNoStore
	} else if err != nil {
		return err
	}
	err = whileBusy(ctx, func() (err error) {
		defer panics.ToError(&err)
		s.table, err = openTable(path, namespace, s.readOnly)
		return err
	})
	if err != nil {
		return err
	}
	s.scrub.started = s.table.created
	return s.openLocksFolder(path, namespace)
}

// openLocksFolder sets up the locks and signals that the store's handles share.
func (s *Store) openLocksFolder(path, namespace string) error {
	folder, lock := locksFolder(path), lockFile
	if s.readOnly {
		lock = probeLock
	}
	s.locks.Acquire = func(name string) (func(), error) {
		release, err := lock(filepath.Join(folder, "lock."+namespace+"."+name))
		return release, s.failed("lock", err)
	}
	noticesPath := filepath.Join(folder, "notices."+namespace)
	if s.readOnly {
		s.notifier = newNotifier(existingSignalFile(noticesPath))
		return nil
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	markersOf(path).Set()
	notices, err := openSignalFile(noticesPath)
	if err != nil {
		return err
	}
	s.notifier = newNotifier(notices)
	s.busySignal, err = openSignalFile(filepath.Join(folder, "busy"))
	return err
}

func locksFolder(path string) string { return path + "-locks" }

// markersOf includes "knock", a signal file that every store of the first release has.
func markersOf(path string) localfile.Markers {
	return localfile.Markers{filepath.Join(locksFolder(path), "used"), filepath.Join(locksFolder(path), "knock")}
}

// creating is held while this package has a descriptor of its own on a database.
// Closing one drops every POSIX lock that the process has on the file, so no
// other handle may get as far as locking it. For the same reason an existing
// file is only ever read through SQLite.
var creating sync.Mutex

// createFile makes an empty, private file unless there is one. SQLite syncs the
// file's folder when it first writes.
func createFile(path string) error {
	if err := localfile.MakeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	creating.Lock()
	defer creating.Unlock()
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	markersOf(path).Clear()
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return f.Close()
}
