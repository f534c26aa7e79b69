package sqlite

import (
	"bytes"
	"context"
	"encoding/binary"
	"iter"
	"maps"
	"os"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/storage/internal/check"
)

// SQLite's own statements cannot salvage a file, because they stop at the first damage.
// On the files of TestSalvageReadsPastDamageToTheStructure, SELECT returns no row once the
// first page or the table's root is lost, and 4 of 11 once a leaf's header is. VACUUM INTO
// fails on all three, and integrity_check only reports. This driver is built without the
// recovery extension and its table sqlite_dbdata.
//
// So a salvage reads each page by itself, and follows no link between pages except to the
// rest of a long value. It meets no deleted rows, since secure_delete zeroes them.
//
// The layout is that of https://sqlite.org/fileformat.html, "B-tree Pages".
const (
	firstTablePage = 2 // Page 1 holds the schema.

	// A page's header starts with its kind.
	indexBranch = 0x02
	indexLeaf   = 0x0a
	tableLeaf   = 0x0d

	cellCountAt     = 3
	contentStartAt  = 5
	leafHeaderBytes = 8

	maxInPage  = pageBytes - 35             // of a row's bytes; the rest goes to overflow pages
	minInPage  = (pageBytes-12)*32/255 - 23 // what a long row keeps in its own page at least
	inOverflow = pageBytes - 4              // after the number of the next such page
	maxRow     = maxValueBytes + pageBytes
)

// pages are a file's pages as its log has left them.
type pages struct {
	file, log *os.File
	logged    map[uint32]int64 // where the log has a page's last version
	inFile    uint32           // how many pages the file has
	count     uint32           // how many the last commit says that there are
}

func openPages(path string) (*pages, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	inFile := uint32((info.Size() + pageBytes - 1) / pageBytes)
	p := &pages{logged: map[uint32]int64{}, inFile: inFile, count: inFile}
	p.file, err = os.Open(path)
	if err == nil && hasLog(path) {
		p.log, err = os.Open(path + "-wal")
	}
	if err != nil {
		p.close()
		return nil, err
	}
	if p.log != nil {
		p.readLog(false)
	}
	return p, nil
}

func (p *pages) close() {
	_, _ = p.file.Close(), p.log.Close() // Nothing was written, and a nil file only returns an error.
}

// readLog notes the pages of every complete commit. Unlike SQLite it goes on past a bad
// frame if a later commit is intact, and leaves the records' own checksums to find the damage.
// With lastIsComplete, it does not take a wrong checksum in the last commit for a torn write.
func (p *pages) readLog(lastIsComplete bool) {
	waiting := map[uint32]int64{} // the pages since the last commit that was taken
	torn := false                 // a frame of the present commit is bad
	for f := range readFrames(p.log) {
		torn = torn || !f.saltMatches || !f.checksumMatches && !lastIsComplete
		waiting[f.page] = f.offset + frameHeaderBytes
		if f.endsCommit() {
			if !torn {
				maps.Copy(p.logged, waiting)
				clear(waiting)
				p.count = f.filePages
			}
			torn = false
		}
	}
}

// read returns a page, with zeros for whatever is missing or unreadable.
func (p *pages) read(number uint32) []byte {
	page := make([]byte, pageBytes)
	if offset, ok := p.logged[number]; ok {
		_, _ = p.log.ReadAt(page, offset)
	} else {
		_, _ = p.file.ReadAt(page, (int64(number)-1)*pageBytes)
	}
	return page
}

// all visits the pages that the file or the log has, apart from the schema's. It does not
// just count up to the last commit's size, since a damaged one can be in the billions.
func (p *pages) all(ctx context.Context) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		numbers := slices.Collect(maps.Keys(p.logged))
		for i := range p.inFile {
			numbers = append(numbers, i+1)
		}
		slices.Sort(numbers)
		for _, number := range slices.Compact(numbers) {
			if number > p.count || ctx.Err() != nil || number >= firstTablePage && !yield(p.read(number)) {
				return
			}
		}
	}
}

// cells visits the cells that can be read on all pages of the given kinds.
func (p *pages) cells(ctx context.Context, kinds ...byte) iter.Seq[cell] {
	return func(yield func(cell) bool) {
		for page := range p.all(ctx) {
			if !slices.Contains(kinds, page[0]) {
				continue
			}
			skip := 0
			if page[0] == indexBranch {
				skip = 4 // Its header and its cells each have a child's number.
			}
			pointers := page[leafHeaderBytes+skip:]
			for i := range min(int(binary.BigEndian.Uint16(page[cellCountAt:])), len(pointers)/2) {
				at := int(binary.BigEndian.Uint16(pointers[2*i:])) + skip
				if c, ok := p.cell(page[min(at, pageBytes):], page[0] == tableLeaf); ok && !yield(c) {
					return
				}
			}
		}
	}
}

// search finds rows by their names and ids, without the headers of their pages.
func (p *pages) search(ctx context.Context, namespace string, wanted map[uint64]rowName) iter.Seq[cell] {
	const maxBeforeName = 24 // a row's size and id, and the types of its columns
	return func(yield func(cell) bool) {
		for page := range p.all(ctx) {
			if len(wanted) == 0 {
				return
			}
			for at := range page {
				start := page[at:min(at+maxBeforeName+check.MaxKeyBytes+len(namespace), pageBytes)]
				_, rest := varint(start)
				id, _ := varint(rest)
				name, ok := wanted[id]
				if !ok || !bytes.Contains(start, []byte(namespace+name.key)) {
					continue
				}
				if c, ok := p.cell(page[at:], true); ok && c.name == name {
					delete(wanted, id)
					if !yield(c) {
						return
					}
				}
			}
		}
	}
}
