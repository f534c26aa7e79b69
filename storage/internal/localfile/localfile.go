// Package localfile has what the backends on a local disk share: creating files
// so that they outlast a power cut, telling a new file from an emptied one, and
// noticing that a store has lost its latest commits.
package localfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// MakeFolder creates a private folder and its missing parents, and syncs the
// folder above each one that it creates.
func MakeFolder(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
		return os.MkdirAll(path, 0o700) // It refuses anything but a folder.
	}
	parent := filepath.Dir(path)
	return cmp.Or(MakeFolder(parent), os.MkdirAll(path, 0o700), SyncFolder(parent))
}

// SyncFolder makes the names in a folder durable. Syncing a new file saves only
// its contents, so without this a power cut can lose the whole file.
func SyncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil // Windows has no such call.
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	err = folder.Sync()
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil // Nor have some file systems.
	}
	return err
}

// Markers are the paths of files whose presence shows that a store's file has been
// a store. They lie beside it, since a file that is cut to no bytes keeps no sign
// of its past. Set creates the first.
type Markers []string

// Exist reports whether the store's file has been a store.
func (m Markers) Exist() bool {
	return slices.ContainsFunc(m, func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	})
}

// Set records that the file is a store. It gives no error, so that a store still
// opens on a full disk. The next opening tries again.
func (m Markers) Set() {
	if file, err := os.OpenFile(m[0], os.O_WRONLY|os.O_CREATE, 0o600); err == nil {
		_ = file.Close() // Nothing was written.
	}
}

// Clear forgets the past of a file that has been removed, which is how a user asks
// for a new store.
func (m Markers) Clear() {
	for _, path := range m {
		_ = os.Remove(path) // A marker that stays can only cause a refusal.
	}
}

// ErrDamaged is the error for a store's file that cannot be used as it is.
var ErrDamaged = errors.New(`the file is damaged or truncated (restore a backup, or run "tinyeventqueues check --repair")`)

var errNotAFile = errors.New("the path is a folder or a device, not a file")

// NothingToSalvage reports whether an error from [Size] says that the path has no bytes of a store.
func NothingToSalvage(err error) bool {
	return errors.Is(err, storage.ErrNoStore) || errors.Is(err, storage.ErrEmptied) || errors.Is(err, errNotAFile)
}

// Size returns the size of a store's file. It fails with [storage.ErrNoStore] if the file
// is missing or has never been a store, and with [storage.ErrEmptied] if it was one.
func Size(path string, markers Markers) (int64, error) {
	// The markers are read before the size, so that a store which another process is just
	// creating does not look emptied.
	used := markers.Exist()
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return 0, storage.ErrNoStore
	case err != nil:
		return 0, err
	case !info.Mode().IsRegular():
		return 0, errNotAFile
	case info.Size() == 0 && used:
		return 0, fmt.Errorf("%w: the file was truncated to no bytes; restore a backup, or remove the file to start a new store", storage.ErrEmptied)
	case info.Size() == 0:
		return 0, storage.ErrNoStore
	}
	return info.Size(), nil
}
