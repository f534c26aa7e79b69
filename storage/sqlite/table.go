package sqlite

import (
	"bytes"
	"database/sql/driver"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/localfile"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/paging"
)

// The keys have an index apart from the rows. In a table WITHOUT ROWID, a search
// reads the whole of each large value that it passes.
const (
	createSQL = `CREATE TABLE IF NOT EXISTS records (
	namespace TEXT NOT NULL,
	key TEXT NOT NULL,
	value BLOB NOT NULL,
	UNIQUE (namespace, key)
) STRICT`
	getSQL    = `SELECT value FROM records WHERE namespace = ? AND key = ?`
	pageSQL   = `SELECT key, value FROM records WHERE namespace = ? AND key > ? AND key < ? ORDER BY key`
	putSQL    = `INSERT INTO records VALUES (?, ?, ?) ON CONFLICT (namespace, key) DO UPDATE SET value = excluded.value`
	swapSQL   = `UPDATE records SET value = ? WHERE namespace = ? AND key = ? AND value = ?`
	emptySQL  = `UPDATE records SET value = x'' WHERE namespace = ? AND key = ?`
	deleteSQL = `DELETE FROM records WHERE namespace = ? AND key = ?`
)

// A table is one namespace's records, through a connection of its own.
type table struct {
	*connection
	namespace string
	// inherited is the file's path if its log held commits when it was opened, and this
	// table has not written since. See [table.close].
	inherited string
	created   bool // the file was empty when it was opened

	lastCommit localfile.Commit // the last that this table tried
	recorder   localfile.CommitRecorder
}

// get returns nil for an absent key.
func (t *table) get(key string) ([]byte, error) {
	return first[[]byte](t.connection, getSQL, t.namespace, key)
}

func (t *table) fill(page *paging.Page) error {
	valid := true
	err := t.query(pageSQL, func(row []driver.Value) bool {
		key, _ := row[0].(string)
		value, _ := row[1].([]byte)
		// A damaged index could otherwise lead a scan round in circles.
		valid = key > page.After && len(value) > 0
		return valid && page.Add(key, value)
	}, t.namespace, page.After, page.Before)
	if !valid {
		return errDamaged
	}
	return err
}

// apply commits a batch.
func (t *table) apply(batch storage.Batch) error {
	if len(batch.Writes) == 0 {
		return nil
	}
	t.inherited = ""
	err := t.transact(func() error {
		if err := t.countCommit(); err != nil {
			return err
		}
		return t.write(batch)
	})
	if err == nil {
		t.recorder.Record(t.lastCommit)
	}
	return err
}

func (t *table) write(batch storage.Batch) error {
	written, err := t.require(batch)
	if err != nil {
		return err
	}
	// Old values go first so that the puts reuse their pages, which are then written once
	// instead of being zeroed now and filled later. SQLite itself would take new pages
	// for a large value before it frees those of the value that it replaces.
	for _, w := range batch.Writes {
		switch {
		case w.Value == nil:
			err = t.exec(deleteSQL, t.namespace, w.Key)
		case len(w.Value) > pageBytes && w.Key != written:
			err = t.exec(emptySQL, t.namespace, w.Key)
		}
		if err != nil {
			return err
		}
	}
	for _, w := range batch.Writes {
		if w.Value != nil && w.Key != written {
			if err := t.exec(putSQL, t.namespace, w.Key, w.Value); err != nil {
				return err
			}
		}
	}
	return nil
}

// require checks a batch's conditions. Most batches have one, on a value that they
// replace. A single statement then does both, and require returns the key written.
func (t *table) require(batch storage.Batch) (written string, err error) {
	if len(batch.Conditions) == 1 {
		c := batch.Conditions[0]
		w := batch.Writes[slices.IndexFunc(batch.Writes, func(w storage.Write) bool { return w.Key == c.Key })]
		if c.Value != nil && w.Value != nil {
			rows, err := t.change(swapSQL, w.Value, t.namespace, c.Key, c.Value)
			if err == nil && rows == 0 {
				err = storage.ErrConflict
			}
			return c.Key, err
		}
	}
	for _, c := range batch.Conditions {
		value, err := t.get(c.Key)
		if err != nil {
			return "", err
		}
		if !bytes.Equal(value, c.Value) {
			return "", storage.ErrConflict
		}
	}
	return "", nil
}
