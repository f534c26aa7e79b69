package file

import (
	"encoding/binary"
	"io"

	"go.etcd.io/bbolt"
)

// This file reads bbolt's pages without trusting them, for verifying, salvaging and scrubbing.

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

// pages reads a file's pages, and notes which of them have been found a use.
type pages struct {
	file      io.ReaderAt
	pageBytes uint64
	used      []bool // by page
}

func newPages(db *database, tx *bbolt.Tx) *pages {
	pageBytes := uint64(db.bolt.Info().PageSize)
	p := &pages{file: db.file, pageBytes: pageBytes, used: make([]bool, uint64(tx.Size())/pageBytes)}
	p.claim(0) // the two meta pages
	p.claim(1)
	return p
}

// claim reports whether a page is in the file and has no other use.
func (p *pages) claim(id uint64) bool {
	if id >= uint64(len(p.used)) || p.used[id] {
		return false
	}
	p.used[id] = true
	return true
}

// A run is a page with its overflow pages.
type run struct {
	start, bytes uint64
	first        []byte // the first page, which spares most reads
	inline       bool   // it is inside a value, and so cannot hold a bucket
}

func (r run) kind() uint16  { return native.Uint16(r.first[8:]) }
func (r run) count() uint64 { return uint64(native.Uint16(r.first[10:])) }

func (r run) holds(offset uint64) bool { return r.start <= offset && offset < r.start+r.bytes }

// read returns n bytes of a run, or nil if they are not all in it.
func (p *pages) read(r run, at, n uint64) []byte {
	if at+n > r.bytes {
		return nil
	}
	if at+n <= uint64(len(r.first)) {
		return r.first[at : at+n]
	}
	b := make([]byte, n)
	if _, err := p.file.ReadAt(b, int64(r.start+at)); err != nil {
		return nil
	}
	return b
}

// readPage returns the run of one page. Its first is nil if that cannot be read.
func (p *pages) readPage(id uint64) run {
	r := run{start: id * p.pageBytes, bytes: p.pageBytes}
	r.first = p.read(r, 0, p.pageBytes)
	return r
}

// open claims the run that starts at a page.
func (p *pages) open(id uint64) (r run, valid bool) {
	r = p.readPage(id)
	if r.first == nil || native.Uint64(r.first) != id {
		return r, false
	}
	count := 1 + uint64(native.Uint32(r.first[12:]))
	for i := range count {
		if !p.claim(id + i) {
			return r, false
		}
	}
	r.bytes = count * p.pageBytes
	return r, true
}

// An element is one entry of a run. In a leaf, a value follows its key.
type element struct {
	keyAt, keyBytes uint64
	valueBytes      uint64 // in a leaf
	isBucket        bool   // in a leaf
	child           uint64 // in a branch
}

func (e element) valueAt() uint64 { return e.keyAt + e.keyBytes }

func (p *pages) element(r run, i uint64) (e element, valid bool) {
	at := headerBytes * (1 + i)
	header := p.read(r, at, headerBytes)
	if header == nil {
		return e, false
	}
	field := func(n int) uint64 { return uint64(native.Uint32(header[4*n:])) }
	if r.kind() == branchPage {
		return element{keyAt: at + field(0), keyBytes: field(1), child: native.Uint64(header[8:])}, true
	}
	return element{isBucket: field(0)&bucketEntry != 0, keyAt: at + field(1), keyBytes: field(2), valueBytes: field(3)}, true
}

// parseBucket returns a bucket's root page. A small bucket has none, and its one leaf is inline.
func parseBucket(value []byte) (root uint64, inline run, valid bool) {
	if len(value) < headerBytes {
		return 0, run{}, false
	}
	root, leaf := native.Uint64(value), value[headerBytes:]
	return root, run{first: leaf, bytes: uint64(len(leaf)), inline: true}, root != 0 || len(leaf) >= headerBytes
}

// meta returns the page number at an offset in a transaction's meta page, or 0 if that
// cannot be read. bbolt writes its two meta pages in alternation.
func (p *pages) meta(transaction, at int) uint64 {
	if r := p.readPage(uint64(transaction % 2)); r.first != nil {
		return native.Uint64(r.first[at:])
	}
	return 0
}

// openFreelist claims the run that lists a transaction's free pages.
func (p *pages) openFreelist(transaction int) (r run, valid bool) {
	r, valid = p.open(p.meta(transaction, freeInMeta))
	return r, valid && r.kind() == freelistPage
}

// freePages claims and returns a transaction's free pages.
func (p *pages) freePages(transaction int) (ids []uint64, valid bool) {
	r, valid := p.openFreelist(transaction)
	if !valid {
		return nil, false
	}
	at, count := uint64(headerBytes), r.count()
	if count == longFreelist {
		count = min(native.Uint64(r.first[at:]), r.bytes)
		at += 8
	}
	entries := p.read(r, at, 8*count)
	for i := 0; i < len(entries); i += 8 {
		id := native.Uint64(entries[i:])
		if !p.claim(id) {
			return nil, false
		}
		ids = append(ids, id)
	}
	return ids, entries != nil
}
