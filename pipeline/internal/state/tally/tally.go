// Package tally is a bounded table that counts how often each key has been seen lately.
package tally

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
)

const maxCount = 1 << 15

type count struct {
	key   uint64
	times uint16
}

func (n *count) Fields(c *record.Coder) {
	record.Uint(c, &n.key)
	record.Uint(c, &n.times)
}

// A Tally has a fixed number of rows, which keys share. A count that another
// pushes out of its row starts again from zero.
type Tally struct {
	counts *table.Map[count, *count]
	rows   uint64
}

// New returns an empty tally with that many rows.
func New(rows uint64) Tally { return Tally{table.NewMap[count](40), rows} }

// Table returns the table to save.
func (t Tally) Table() table.Table { return t.counts }

// Add counts a key once more, and returns how often it was counted before. The
// count is forgotten if keepMS pass before the next.
func (t Tally) Add(key uint64, now, keepMS int64) (earlier int) {
	var times uint16
	if row := t.counts.Get(key%t.rows, now); row != nil && row.key == key {
		times = row.times
	}
	t.counts.Put(key%t.rows, count{key, min(times+1, maxCount)}, now+keepMS)
	return int(times)
}
