package file

import (
	"bytes"
	"context"
	"errors"

	"go.etcd.io/bbolt"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/check"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/localfile"
)

// Salvage visits what can be read of a namespace, even in a file that [Open] refuses
// as damaged. It changes nothing, and fails if a handle has the file open.
func Salvage(ctx context.Context, url string, visit func(key string, value []byte) error) error {
	path, err := pathOf(url)
	if err != nil {
		return err
	}
	db, err := openForReading(path)
	if err != nil && !localfile.NothingToSalvage(err) && !errors.Is(err, storage.ErrLostCommits) {
		db, err = connect(path, reading) // This needs only one of the two meta pages.
	}
	if err != nil {
		return failed("salvage", path, err)
	}
	defer db.close() // Nothing was written.

	var w walk
	var root uint64
	err = db.transact(reading, func(tx *bbolt.Tx) error {
		w.pages, root = newPages(db, tx), uint64(tx.Cursor().Bucket().Root())
		return nil
	})
	if err != nil {
		return failed("salvage", path, err)
	}
	w.page(root, func(_, records []byte) {
		w.bucket(records, func(key, record []byte) {
			w.bucket(record, func(_, value []byte) {
				if err == nil && len(value) > 0 && check.Key(string(key)) == nil {
					err = errors.Join(ctx.Err(), visit(string(key), bytes.Clone(value)))
				}
			})
		})
	})
	return err
}

// A walk reads the entries of buckets, and passes over whatever is damaged. It opens
// each page at most once, so no wrong link can lead it round in a circle.
type walk struct{ *pages }

// bucket visits the entries of the bucket whose header starts value.
func (w walk) bucket(value []byte, visit func(key, value []byte)) {
	if root, inline, valid := parseBucket(value); root != 0 {
		w.page(root, visit)
	} else if valid {
		w.entries(inline, visit)
	}
}

func (w walk) page(id uint64, visit func(key, value []byte)) {
	if r := w.readPage(id); r.first != nil && w.claim(id) {
		// The header's count of overflow pages may be damaged, so the run is taken to be as
		// long as any can be.
		r.bytes = uint64(limits.BatchBytes)
		w.entries(r, visit)
	}
}

func (w walk) entries(r run, visit func(key, value []byte)) {
	for i := range r.count() {
		switch e, valid := w.element(r, i); {
		case !valid:
			return
		case r.kind() == branchPage:
			w.page(e.child, visit)
		case e.keyBytes <= check.MaxKeyBytes:
			visit(w.read(r, e.keyAt, e.keyBytes), w.read(r, e.valueAt(), e.valueBytes))
		}
	}
}
