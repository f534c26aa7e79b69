package sqlite

import (
	"bytes"
	"context"
	"encoding/binary"
	"iter"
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
	indexBranch = 0x02
	indexLeaf   = 0x0a
	tableLeaf   = 0x0d

	maxInPage  = pageBytes - 35             // of a row's bytes; the rest goes to overflow pages
	minInPage  = (pageBytes-12)*32/255 - 23 // what a long row keeps in its own page at least
	inOverflow = pageBytes - 4              // after the number of the next such page
	maxRow     = maxValueBytes + pageBytes
)

// pages are a file's pages as its log has left them.
type pages struct {
	file, log *os.File
	logged    map[uint32]int64 // where the log has a page's last version
	count     uint32
}

func openPages(path string) (*pages, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	p := &pages{logged: map[uint32]int64{}, count: uint32((info.Size() + pageBytes - 1) / pageBytes)}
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
	header, frame := make([]byte, logHeaderBytes), make([]byte, frameBytes)
	_, _ = p.log.ReadAt(header, 0) // A log that is shorter has no frames.
	salt, previous := header[16:24], storedChecksum(header[24:])
	headerIntact := checksum{}.add(header[:24]) == previous
	waiting, torn := map[uint32]int64{}, false // since the last commit; torn covers only the last
	for at := int64(logHeaderBytes); ; at += frameBytes {
		if _, err := p.log.ReadAt(frame, at); err != nil {
			return
		}
		if !headerIntact && at == logHeaderBytes {
			salt = bytes.Clone(frame[8:16])
		}
		stored := storedChecksum(frame[16:])
		intact := lastIsComplete || previous.add(frame[:8]).add(frame[frameHeaderBytes:]) == stored
		torn = torn || !intact || !bytes.Equal(frame[8:16], salt)
		previous = stored
		waiting[binary.BigEndian.Uint32(frame)] = at + frameHeaderBytes
		size := binary.BigEndian.Uint32(frame[4:])
		if size != 0 && !torn {
			for number, offset := range waiting {
				p.logged[number] = offset
			}
			clear(waiting)
			p.count = size
		}
		torn = torn && size == 0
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

// cells visits the cells that can be read on all pages of the given kinds. The first
// page holds only the schema.
func (p *pages) cells(ctx context.Context, kinds ...byte) iter.Seq[cell] {
	return func(yield func(cell) bool) {
		for number := uint32(2); number <= p.count && ctx.Err() == nil; number++ {
			page := p.read(number)
			if !slices.Contains(kinds, page[0]) {
				continue
			}
			pointers, skip := page[8:], 0
			if page[0] == indexBranch {
				pointers, skip = page[12:], 4 // Its header and its cells each have a child's number.
			}
			for i := range min(int(binary.BigEndian.Uint16(page[3:])), len(pointers)/2) {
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
		for number := uint32(2); number <= p.count && len(wanted) > 0 && ctx.Err() == nil; number++ {
			page := p.read(number)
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
