package file

import (
	"bytes"
	"errors"
	"io/fs"
	"os"

	"go.etcd.io/bbolt"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// openDatabase opens a store's file, or makes one where there is none.
func openDatabase(path string) (*database, error) {
	info, err := os.Stat(path)
	fresh := false
	switch {
	case errors.Is(err, fs.ErrNotExist):
		fresh, err = true, nil
	case err != nil:
	case !info.Mode().IsRegular():
		err = errors.New("the path is a folder or a device, not a file")
	case info.Size() == 0:
		fresh, err = true, os.Chmod(path, 0o600)
	default:
		err = inspect(path)
	}
	if err != nil {
		return nil, err
	}
	db, err := connect(path, writing)
	if err != nil {
		if fresh && !errors.Is(err, storage.ErrLocked) {
			removeStub(path)
		}
		return nil, err
	}
	// An existing store opens without a write, and so also on a full disk.
	rooted := false
	err = db.transact(reading, func(tx *bbolt.Tx) error {
		rooted = tx.Bucket(rootName) != nil
		return nil
	})
	if err == nil && !rooted {
		err = db.transact(writing, func(tx *bbolt.Tx) error {
			_, err := tx.CreateBucket(rootName)
			return err
		})
	}
	if err != nil {
		return nil, errors.Join(err, db.close())
	}
	return db, nil
}

// removeStub removes a new file that a full disk cut short of bbolt's first four
// pages. It holds nothing, and the next Open would take it for a damaged store.
func removeStub(path string) {
	if info, err := os.Stat(path); err == nil && info.Size() < 4*int64(os.Getpagesize()) {
		_ = os.Remove(path)
	}
}

// inspect refuses, without writing, a file that is damaged or is not ours.
func inspect(path string) error {
	db, err := connect(path, reading)
	if err != nil {
		return err
	}
	err = db.transact(reading, func(tx *bbolt.Tx) error {
		info, err := db.file.Stat()
		if err != nil {
			return err
		}
		if info.Size() < tx.Size() {
			return errDamaged
		}
		if err := verify(db, tx); err != nil {
			return err
		}
		switch name, _ := tx.Cursor().First(); {
		case name == nil:
			return nil
		case bytes.Equal(name, rootName):
			if tx.Bucket(rootName) == nil {
				return errDamaged
			}
			return nil
		case bytes.HasPrefix(name, rootPrefix):
			return errors.New("the file's layout is from a newer release")
		default:
			return errors.New("the file is another program's bbolt database; choose another folder")
		}
	})
	return errors.Join(err, db.close())
}
