package deadletter

import (
	"cmp"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A list holds the dead letters by Order, which is the order in which they died.
// Removal leaves a gap, and the gaps are closed once they are half of the list.
type list struct {
	letters []letter
	gone    int // the gaps in letters
}

type letter struct {
	order uint64
	batch *work.Batch // nil once redriven or purged
}

func (d *list) add(b *work.Batch) { d.letters = append(d.letters, letter{b.Order, b}) }

func (d *list) remove(b *work.Batch) {
	d.letters[d.search(b.Order)].batch = nil
	d.gone++
	if d.gone > len(d.letters)/2 {
		d.letters, d.gone = slices.DeleteFunc(d.letters, func(l letter) bool { return l.batch == nil }), 0
	}
}

func (d *list) search(order uint64) int {
	i, _ := slices.BinarySearchFunc(d.letters, order, func(l letter, order uint64) int { return cmp.Compare(l.order, order) })
	return i
}

// from returns the oldest dead letter whose Order is at least order, or nil.
func (d *list) from(order uint64) *work.Batch {
	for _, l := range d.letters[d.search(order):] {
		if l.batch != nil {
			return l.batch
		}
	}
	return nil
}
