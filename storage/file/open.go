package file

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"go.etcd.io/bbolt"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/localfile"
)

func markersOf(path string) localfile.Markers { return localfile.Markers{path + ".used"} }

// openForReading opens a store's file, and refuses one that is damaged or is not
// ours. It returns [storage.ErrNoStore] if the file is missing or is not a store yet.
func openForReading(path string) (*database, error) {
	if _, err := localfile.Size(path, markersOf(path)); err != nil {
		return nil, err
	}
	db, err := connect(path, reading)
	if err != nil {
		return nil, err
	}
	if err := db.transact(reading, db.inspect); err != nil {
		return nil, errors.Join(err, db.close())
	}
	return db, nil
}

// openForWriting opens a store's file, or makes one where there is none. An
// existing store opens without a write, and so also on a full disk.
func openForWriting(path string) (*database, error) {
	db, err := openForReading(path)
	switch {
	case errors.Is(err, storage.ErrNoStore):
		db, err = create(path)
	case err == nil:
		if err = db.close(); err == nil {
			db, err = connect(path, writing)
		}
	}
	if err != nil {
		return nil, err
	}
	// The marker is set only after the folder is synced. So if a crash cut the store's creation
	// short, the marker is missing and the sync is made now.
	if markers := markersOf(path); !markers.Exist() {
		if err := localfile.SyncFolder(filepath.Dir(path)); err != nil {
			return nil, errors.Join(err, db.close())
		}
		markers.Set()
	}
	return db, nil
}

// create makes a store of a file that is missing or holds nothing.
func create(path string) (*database, error) {
	if err := localfile.MakeFolder(filepath.Dir(path)); err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o600); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	markersOf(path).Clear()
	db, err := connect(path, writing)
	if err != nil {
		if !errors.Is(err, storage.ErrLocked) {
			removeStub(path)
		}
		return nil, err
	}
	err = db.transact(writing, func(tx *bbolt.Tx) error {
		_, err := tx.CreateBucketIfNotExists(rootName)
		return err
	})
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

// inspect refuses a file that is damaged or is not ours.
func (db *database) inspect(tx *bbolt.Tx) error {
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
	// When its newer meta page is damaged, bbolt silently goes back by one commit.
	markers := markersOf(db.bolt.Path())
	if markers.LastCommit().Number == uint64(tx.ID())+1 {
		return markers.LostCommits(1, "the page that leads to the last commit is damaged")
	}
	switch name, _ := tx.Cursor().First(); {
	case name == nil && markers.Exist():
		return errDamaged
	case name == nil:
		return storage.ErrNoStore
	case bytes.Equal(name, rootName) && tx.Bucket(rootName) == nil:
		return errDamaged
	case bytes.Equal(name, rootName):
		return nil
	case bytes.HasPrefix(name, rootPrefix):
		return errors.New("the file's layout is from a newer release")
	default:
		return errors.New("the file is another program's bbolt database; choose another folder")
	}
}
