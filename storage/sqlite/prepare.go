package sqlite

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/localfile"
)

// The file's header says whose it is and how its tables are laid out.
const (
	applicationID = 0x74657131 // "teq1"
	layoutVersion = 1
)

// settings apply to one connection and write nothing.
var settings = []string{
	"PRAGMA synchronous = FULL",
	"PRAGMA fullfsync = ON", // On macOS a plain fsync stops at the drive's cache.
	"PRAGMA secure_delete = ON",
	"PRAGMA temp_store = MEMORY",       // Records stay out of the shared temporary folder.
	"PRAGMA wal_autocheckpoint = 3000", // See checkpointPages.
	"PRAGMA journal_size_limit = 16777216",
	"PRAGMA cell_size_check = ON",
	"PRAGMA trusted_schema = OFF",
}

func openTable(path, namespace string, readOnly bool) (*table, error) {
	err := inspect(path)
	if errors.Is(err, storage.ErrNoStore) && !readOnly {
		err = os.Chmod(path, 0o600)
	}
	if err != nil {
		return nil, err
	}
	// Even a read-only handle connects for writing, since only such a connection
	// removes the -wal and -shm files that reading makes.
	c, err := connect(path, "mode=rw")
	if err != nil {
		return nil, err
	}
	t := &table{connection: c, namespace: namespace, recorder: localfile.CommitRecorder{Markers: markersOf(path)}}
	if hasLog(path) {
		t.inherited = path
	}
	if err = t.prepareFile(readOnly); err == nil {
		err = t.verifyIfSmall()
	}
	if err == nil {
		err = t.checkLastCommit(path)
	}
	if err != nil {
		return nil, errors.Join(err, t.close())
	}
	return t, nil
}

func hasLog(path string) bool {
	log, err := os.Stat(path + "-wal")
	return err == nil && log.Size() > 0
}

// close leaves a log that this table never wrote to as it is, so that refusing or reading
// a crashed store changes nothing. The last connection to close moves the log into the
// file unless it is read-only, so a read-only one is opened just to be the last.
func (t *table) close() error {
	t.recorder.Close()
	if t.inherited != "" {
		if last, err := connect(t.inherited, "mode=ro"); err == nil {
			defer last.close()
			_, _ = first[int64](last, "PRAGMA user_version") // A connection opens the log at its first read, even one that fails.
		}
	}
	return t.connection.close()
}

// inspect refuses a file that is not ours, with [storage.ErrNoStore] if it is empty
// and new. It comes before the real connection, which would replay or delete the
// file's journals.
func inspect(path string) error {
	logged := hasLog(path) // before the size, since another process may be creating the store
	size, err := localfile.Size(path, markersOf(path))
	if logged && (errors.Is(err, storage.ErrNoStore) || errors.Is(err, storage.ErrEmptied)) {
		return fmt.Errorf("%w: it is empty, yet %s-wal holds commits; restore the file or remove both", errDamaged, filepath.Base(path))
	} else if err != nil {
		return err
	}
	// While a checkpoint is unfinished the header counts pages that are only in
	// the log. With writable_schema, SQLite reads such a header all the same.
	c, err := connect(path, "mode=ro&immutable=1&_pragma=writable_schema(1)")
	if err != nil {
		return err
	}
	defer c.close()
	id, err := first[int64](c, "PRAGMA application_id")
	switch {
	case err != nil:
		return err
	case size < minPageBytes:
		return errors.New("the file is not a SQLite database, or it is truncated")
	case id != applicationID:
		return errForeign
	case size%pageBytes != 0 && !logged:
		return errDamaged
	}
	return checkLog(path)
}

const (
	minPageBytes = 512
	pageBytes    = 4096
)

// prepareFile checks the layout, and creates it in an empty file.
func (t *table) prepareFile(readOnly bool) error {
	c := t.connection
	if file, ok := c.Conn.(interface{ IsReadOnly(string) (bool, error) }); ok {
		if protected, _ := file.IsReadOnly("main"); protected {
			return errReadOnly
		}
	}
	for _, sql := range settings {
		if err := c.exec(sql); err != nil {
			return err
		}
	}
	version, err := first[int64](c, "PRAGMA user_version")
	if err != nil {
		return err
	}
	if version > layoutVersion {
		return fmt.Errorf("the file has layout %d, from a newer release; this one reads layout %d", version, layoutVersion)
	}
	if readOnly {
		return c.exec("PRAGMA query_only = ON")
	}
	if version == 0 {
		t.created = true
		// The id is written before WAL mode is on, so that inspect finds it in the file itself.
		err := c.transact(func() error {
			if err := c.exec(createSQL); err != nil {
				return err
			}
			return c.exec(fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", applicationID, layoutVersion))
		})
		if err != nil {
			return err
		}
	}
	mode, err := first[string](c, "PRAGMA journal_mode = WAL")
	if err != nil {
		return err
	}
	if mode != "wal" {
		return errors.New("the file system cannot hold a write-ahead log; use a local disk")
	}
	// A first read opens the log, so a folder that cannot hold it fails here.
	_, err = first[[]byte](c, getSQL, "", "")
	return err
}
