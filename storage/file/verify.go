package file

import (
	"bytes"
	"encoding/binary"
	"io"

	"go.etcd.io/bbolt"
)

// These are the sizes, offsets and flags of bbolt's file format 2.
const (
	headerBytes  = 16 // of a page, of an element and of a bucket alike
	rootInMeta   = 32
	freeInMeta   = 48
	branchPage   = 0x01
	leafPage     = 0x02
	freelistPage = 0x10
	bucketEntry  = 0x01
	longFreelist = 0xffff // The true count is then the first entry.
)

var native = binary.NativeEndian

// A tree checks the links, lengths and order of keys that bbolt trusts. One wrong
// byte there can make bbolt recurse or allocate until the process dies, which no
// recover prevents, or hand out a page that is in use.
//
// bbolt's own Tx.Check cannot take its place. It trusts the same bytes, and it reads the
// memory map on a goroutine of its own, where a fault cannot be turned into a panic. Of 48
// files with one bit flipped in a page's counts or offsets, ten made it end the process.
type tree struct {
	file      io.ReaderAt
	pageBytes uint64
	used      []bool // by page
}

// A run is a page with its overflow pages.
type run struct {
	start, bytes uint64
	kind         uint16
	count        uint64
	first        []byte // the first page, which spares most reads
	inline       bool   // It is inside a value, and so cannot hold a bucket.
}

func (r *run) holds(offset uint64) bool { return r.start <= offset && offset < r.start+r.bytes }

func (r *run) readHeader() {
	r.kind, r.count = native.Uint16(r.first[8:]), uint64(native.Uint16(r.first[10:]))
}

// A link leads to a page whose keys start with first and stay below limit.
// Either is nil where the tree sets none.
type link struct {
	page         uint64
	first, limit []byte
}

func newTree(db *database, tx *bbolt.Tx) *tree {
	pageBytes := uint64(db.bolt.Info().PageSize)
	t := &tree{file: db.file, pageBytes: pageBytes, used: make([]bool, uint64(tx.Size())/pageBytes)}
	t.claim(0) // the two meta pages
	t.claim(1)
	return t
}

// verify reads every page of keys, and only the first page of a large value.
func verify(db *database, tx *bbolt.Tx) error {
	t := newTree(db, tx)
	meta := t.meta(tx.ID())
	if meta == nil {
		return errDamaged
	}
	for pending := []link{{page: native.Uint64(meta[rootInMeta:])}}; len(pending) > 0; {
		r, valid := t.open(pending[0].page)
		if !valid {
			return errDamaged
		}
		children, valid := t.children(r, pending[0])
		if !valid {
			return errDamaged
		}
		pending = append(pending[1:], children...)
	}
	if _, valid := t.freePages(tx.ID()); !valid {
		return errDamaged
	}
	return nil
}

// claim reports whether a page is in the file and has no other use.
func (t *tree) claim(id uint64) bool {
	if id >= uint64(len(t.used)) || t.used[id] {
		return false
	}
	t.used[id] = true
	return true
}

// read returns n bytes of a run, or nil if they are not all in it.
func (t *tree) read(r run, at, n uint64) []byte {
	if at+n > r.bytes {
		return nil
	}
	if at+n <= uint64(len(r.first)) {
		return r.first[at : at+n]
	}
	b := make([]byte, n)
	if _, err := t.file.ReadAt(b, int64(r.start+at)); err != nil {
		return nil
	}
	return b
}

// open claims the run that starts at a page.
func (t *tree) open(id uint64) (r run, valid bool) {
	r = run{start: id * t.pageBytes, bytes: t.pageBytes}
	r.first = t.read(r, 0, t.pageBytes)
	if r.first == nil || native.Uint64(r.first) != id {
		return r, false
	}
	pages := 1 + uint64(native.Uint32(r.first[12:]))
	for i := range pages {
		if !t.claim(id + i) {
			return r, false
		}
	}
	r.bytes = pages * t.pageBytes
	r.readHeader()
	return r, true
}

// children returns the pages that a branch or a leaf leads to. bbolt finds a
// record, and a page's place in its parent, by the order of the keys.
func (t *tree) children(r run, from link) (links []link, valid bool) {
	if r.kind != leafPage && r.kind != branchPage || r.count == 0 && (r.kind == branchPage || from.first != nil) {
		return nil, false
	}
	var previous []byte
	for i := range r.count {
		at := headerBytes * (1 + i)
		element := t.read(r, at, headerBytes)
		if element == nil {
			return nil, false
		}
		field := func(n int) uint64 { return uint64(native.Uint32(element[4*n:])) }
		var key []byte
		if r.kind == branchPage { // key offset, key size, child
			key, valid = t.read(r, at+field(0), field(1)), true
			if i > 0 {
				links[i-1].limit = key
			}
			links = append(links, link{native.Uint64(element[8:]), key, from.limit})
		} else { // flags, key offset, key size, value size
			key = t.read(r, at+field(1), field(2))
			value := at + field(1) + field(2)
			valid = value+field(3) <= r.bytes
			if valid && field(0)&bucketEntry != 0 {
				if r.inline {
					return nil, false
				}
				links, valid = t.bucket(links, t.read(r, value, field(3)))
			}
		}
		if !valid || bytes.Compare(key, previous) <= 0 || i == 0 && from.first != nil && !bytes.Equal(key, from.first) {
			return nil, false
		}
		previous = key
	}
	return links, from.limit == nil || bytes.Compare(previous, from.limit) < 0
}

// bucket adds a bucket's root page to links. A small bucket has its one leaf inline.
func (t *tree) bucket(links []link, value []byte) (_ []link, valid bool) {
	if len(value) < headerBytes {
		return nil, false
	}
	if root := native.Uint64(value); root != 0 {
		return append(links, link{page: root}), true
	}
	leaf := run{first: value[headerBytes:], bytes: uint64(len(value) - headerBytes), inline: true}
	if leaf.bytes < headerBytes {
		return nil, false
	}
	leaf.readHeader()
	if leaf.kind != leafPage {
		return nil, false
	}
	_, valid = t.children(leaf, link{})
	return links, valid
}
