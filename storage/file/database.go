package file

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"syscall"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/localfile"
)

var errDamaged = localfile.ErrDamaged

// An access is the kind of a transaction, as an error names it.
type access string

const (
	reading access = "read"
	writing access = "commit to"
)

// A database is bbolt made safe to embed. On a damaged file bbolt panics, or
// faults in its memory map, and here both become errors.
type database struct {
	bolt *bbolt.DB
	file *os.File

	// deadlocked says that bbolt panicked while it held its own locks, so that any
	// further call into it would hang.
	deadlocked bool
}

func connect(path string, mode access) (*database, error) {
	db := new(database)
	err := recovering(func() (err error) {
		db.bolt, err = bbolt.Open(path, 0o600, &bbolt.Options{
			ReadOnly:     mode == reading,
			Timeout:      time.Nanosecond, // Zero would wait for the lock for ever.
			FreelistType: bbolt.FreelistMapType,
			NoStatistics: true,
			OpenFile: func(name string, flag int, perm os.FileMode) (_ *os.File, err error) {
				db.file, err = os.OpenFile(name, flag, perm)
				return db.file, err
			},
		})
		return err
	})
	if err == nil {
		return db, nil
	}
	_ = db.file.Close() // bbolt has closed it already, unless it panicked.
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, storage.ErrLocked
	}
	if mode == reading && !isSystemError(err) {
		return nil, fmt.Errorf("the file is not a store, or is damaged or truncated: %w", err)
	}
	return nil, err
}

// isSystemError reports whether opening, locking or mapping the file failed, whatever it holds.
func isSystemError(err error) bool {
	return errors.As(err, new(*fs.PathError)) || errors.As(err, new(syscall.Errno))
}

// transact runs f in a transaction, which it commits if f wrote and succeeded.
func (db *database) transact(mode access, f func(*bbolt.Tx) error) error {
	if db.deadlocked {
		return errDamaged
	}
	return recovering(func() error {
		db.deadlocked = true
		tx, err := db.bolt.Begin(mode == writing)
		db.deadlocked = false
		if err != nil {
			return err
		}
		defer tx.Rollback() //nolint:errcheck // It fails only after a commit.
		if err := f(tx); err != nil || mode == reading {
			return err
		}
		return tx.Commit()
	})
}

func (db *database) close() error {
	if db.deadlocked || db.bolt.IsReadOnly() { // Otherwise bbolt unlocks the file itself.
		unlock(db.file)
	}
	if db.deadlocked {
		return db.file.Close()
	}
	return recovering(db.bolt.Close)
}

// recovering leaves out the panic's own words, which may quote stored bytes.
// Panicking on faults is a setting of the calling goroutine alone.
func recovering(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = errDamaged
		}
	}()
	return f()
}
