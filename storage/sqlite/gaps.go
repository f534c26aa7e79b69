package sqlite

import (
	"encoding/binary"
	"slices"
)

// A page of a table has its cell pointers at the start, its rows at the end, and a
// gap between. When SQLite moves a row to another page it may leave a copy in the
// gap, which secure_delete never sees (TestStrayCopiesLeaveTheDisk shows such copies).
//
// VACUUM would remove them, but it holds up all commits while it copies the whole file.
// On a file of 128 MiB it also took 260 MiB of memory and 128 MiB of log. So the gaps are
// overwritten in place, through the virtual table sqlite_dbpage, a few pages in each
// transaction. That takes a quarter of the CPU, and memory that does not grow with the file.
const (
	// Pages that are not in a b-tree start with a page number. In a file of this many
	// pages (832 GiB) its first byte could be taken for tableLeaf.
	maxGapsPages = tableLeaf << 24

	pagesPerStep = 1024
)

// clearGaps overwrites the gaps of some pages, starting at from. It returns the
// page to go on with, or 0 after the last.
func (t *table) clearGaps(from int64) (next int64, err error) {
	err = t.transact(func() error {
		last, err := first[int64](t.connection, "PRAGMA page_count")
		if err != nil || last >= maxGapsPages {
			return err
		}
		if from+pagesPerStep <= last {
			next = from + pagesPerStep
			last = next - 1
		}
		for number := from; number <= last; number++ {
			page, err := first[[]byte](t.connection, "SELECT data FROM sqlite_dbpage WHERE pgno = ?", number)
			if err != nil {
				return err
			}
			if gap := gapOf(page); slices.ContainsFunc(gap, func(b byte) bool { return b != 0 }) {
				clear(gap)
				if err := t.exec("UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?", page, number); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return next, err
}

// gapOf returns the part of a page that is its gap. That is nil unless the page
// holds a table's rows, and its header agrees with its cell pointers.
func gapOf(page []byte) []byte {
	if len(page) != pageBytes || page[0] != tableLeaf {
		return nil
	}
	number := func(at int) int { return int(binary.BigEndian.Uint16(page[at:])) }
	start, end := leafHeaderBytes+2*number(cellCountAt), number(contentStartAt)
	if start > end || end > len(page) {
		return nil
	}
	for pointer := leafHeaderBytes; pointer < start; pointer += 2 {
		if number(pointer) < end {
			return nil
		}
	}
	return page[start:end]
}
