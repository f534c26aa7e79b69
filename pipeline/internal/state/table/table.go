// Package table keeps a pipeline's state in memory, and saves what changed.
//
// A stage keeps its rows in a [Map] or a [Slab], and does no I/O. The [Log]
// packs the changed rows of all tables into one record a commit, so a commit's
// cost does not grow with the number of rows that it touches.
package table

import "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"

// A Table is a set of rows that a [Log] saves.
type Table interface {
	// rows counts the rows, and rowBytes estimates the stored size of one.
	rows() int
	rowBytes() int
	// meter has the table add rowBytes to *pending whenever a row is first changed.
	meter(pending *int)
	// save reports each changed row, with a nil value if it was deleted.
	save(report func(key uint64, value record.Value))
	// load returns the row to decode into, or nil if key is out of range.
	load(key uint64) record.Value
	unload(key uint64)
	// touchAll returns a function that marks up to n more rows as changed, until it
	// has been through all the rows there are now.
	touchAll() func(n int) (done bool)
}

// Row constrains the pointer to a table's row type.
type Row[V any] interface {
	*V
	record.Value
}

// marks are what a table knows of a row beside its value.
type marks struct {
	dirty  bool // changed since the last save
	stored bool // in the log, so that deleting it has to be saved
}
