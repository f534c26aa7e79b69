package file

import (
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

// A tree checks the links and lengths that bbolt trusts. One wrong byte there can
// make it recurse or allocate until the process dies, which no recover prevents,
// or hand out a page that is in use. bbolt's own Check trusts them too.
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
}

// verify reads every page of keys, and only the first page of a large value.
func verify(db *database, tx *bbolt.Tx) error {
	t := tree{file: db.file, pageBytes: uint64(db.bolt.Info().PageSize)}
	t.used = make([]bool, uint64(tx.Size())/t.pageBytes)
	meta := t.read(run{start: uint64(tx.ID()%2) * t.pageBytes, bytes: t.pageBytes}, 0, freeInMeta+8)
	if meta == nil || !t.claim(0) || !t.claim(1) {
		return errDamaged
	}
	for pending := []uint64{native.Uint64(meta[rootInMeta:])}; len(pending) > 0; {
		children, sound := t.children(pending[0])
		if !sound {
			return errDamaged
		}
		pending = append(pending[1:], children...)
	}
	if !t.freelist(native.Uint64(meta[freeInMeta:])) {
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
func (t *tree) open(id uint64) (r run, sound bool) {
	r = run{start: id * t.pageBytes, bytes: t.pageBytes}
	if r.first = t.read(r, 0, t.pageBytes); r.first == nil || native.Uint64(r.first) != id {
		return r, false
	}
	pages := 1 + uint64(native.Uint32(r.first[12:]))
	for i := range pages {
		if !t.claim(id + i) {
			return r, false
		}
	}
	r.bytes, r.kind, r.count = pages*t.pageBytes, native.Uint16(r.first[8:]), uint64(native.Uint16(r.first[10:]))
	return r, true
}

// children returns the pages that a branch or a leaf leads to.
func (t *tree) children(id uint64) (ids []uint64, sound bool) {
	r, sound := t.open(id)
	if !sound || (r.kind != leafPage && (r.kind != branchPage || r.count == 0)) {
		return nil, false
	}
	for i := range r.count {
		at := headerBytes * (1 + i)
		element := t.read(r, at, headerBytes)
		if element == nil {
			return nil, false
		}
		field := func(n int) uint64 { return uint64(native.Uint32(element[4*n:])) }
		if r.kind == branchPage { // key offset, key size, child
			ids, sound = append(ids, native.Uint64(element[8:])), at+field(0)+field(1) <= r.bytes
		} else { // flags, key offset, key size, value size
			value := at + field(1) + field(2)
			if sound = value+field(3) <= r.bytes; sound && field(0)&bucketEntry != 0 {
				ids, sound = t.bucket(ids, t.read(r, value, field(3)))
			}
		}
		if !sound {
			return nil, false
		}
	}
	return ids, true
}

// bucket adds a bucket's root page to ids. A small bucket has its one leaf inline.
func (t *tree) bucket(ids []uint64, value []byte) (_ []uint64, sound bool) {
	if len(value) < headerBytes {
		return nil, false
	}
	if root := native.Uint64(value); root != 0 {
		return append(ids, root), true
	}
	leaf := value[headerBytes:]
	return ids, len(leaf) >= headerBytes && native.Uint16(leaf[8:]) == leafPage
}

func (t *tree) freelist(id uint64) (sound bool) {
	r, sound := t.open(id)
	if !sound || r.kind != freelistPage {
		return false
	}
	at := uint64(headerBytes)
	if r.count == longFreelist {
		r.count, at = min(native.Uint64(r.first[at:]), r.bytes), at+8
	}
	entries := t.read(r, at, 8*r.count)
	for i := 0; i < len(entries) && sound; i += 8 {
		sound = t.claim(native.Uint64(entries[i:]))
	}
	return sound && entries != nil
}
