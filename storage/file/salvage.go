package file

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"go.etcd.io/bbolt"

	"github.com/tinyhumansai/tinyeventqueues/internal/location"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/check"
)

// Salvage visits what can be read of a namespace, even in a file that [Open] refuses
// as damaged. It changes nothing, and fails if a handle has the file open.
func Salvage(ctx context.Context, url string, visit func(key string, value []byte) error) error {
	dir, namespace, err := location.Path(url, "file")
	if err != nil {
		return fmt.Errorf("file: %w", err)
	}
	s := &Store{path: filepath.Join(dir, namespace+".bolt")}
	db, err := openForReading(s.path)
	if err != nil && !errors.Is(err, storage.ErrNoStore) && !errors.Is(err, storage.ErrEmptied) && !errors.Is(err, storage.ErrLostCommits) {
		db, err = connect(s.path, reading) // This needs only one of the two meta pages.
	}
	if err != nil {
		return s.failed("salvage", err)
	}
	defer db.close() // Nothing was written.

	var w walk
	var root uint64
	err = db.transact(reading, func(tx *bbolt.Tx) error {
		w.tree, root = newTree(db, tx), uint64(tx.Cursor().Bucket().Root())
		return nil
	})
	if err != nil {
		return s.failed("salvage", err)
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
type walk struct{ *tree }

// bucket visits the entries of the bucket whose header starts value.
func (w walk) bucket(value []byte, visit func(key, value []byte)) {
	if len(value) < headerBytes {
		return
	}
	if root := native.Uint64(value); root != 0 {
		w.page(root, visit)
	} else if leaf := value[headerBytes:]; len(leaf) >= headerBytes {
		w.entries(run{first: leaf, bytes: uint64(len(leaf))}, visit)
	}
}

func (w walk) page(id uint64, visit func(key, value []byte)) {
	if !w.claim(id) {
		return
	}
	// The header's count of overflow pages may be damaged, so the run is taken to be as
	// long as any can be.
	r := run{start: id * w.pageBytes, bytes: uint64(limits.BatchBytes)}
	r.first = w.read(r, 0, w.pageBytes)
	if r.first != nil {
		w.entries(r, visit)
	}
}

func (w walk) entries(r run, visit func(key, value []byte)) {
	r.readHeader()
	for i := range r.count {
		at := headerBytes * (1 + i)
		element := w.read(r, at, headerBytes)
		if element == nil {
			return
		}
		field := func(n int) uint64 { return uint64(native.Uint32(element[4*n:])) }
		if r.kind == branchPage {
			w.page(native.Uint64(element[8:]), visit)
		} else if key := at + field(1); field(2) <= check.MaxKeyBytes {
			visit(w.read(r, key, field(2)), w.read(r, key+field(2), field(3)))
		}
	}
}
