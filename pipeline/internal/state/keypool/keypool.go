// Package keypool hands out the keys of one family of records, and uses each
// again once its record is gone. OpenHuman's storage keeps a row for every key
// ever deleted, so the keys in use must not drift.
package keypool

import (
	"strconv"
	"strings"
)

// A Slot numbers one key of a pool.
type Slot uint32

// A Pool tracks the slots under one prefix.
type Pool struct {
	prefix string
	found  map[Slot]bool // slots at or above next that held a record at load
	next   Slot
	free   []Slot // hold nothing
	stale  []Slot // hold a record that nobody needs
}

// New returns an empty pool for the keys under prefix, which ends in "/".
func New(prefix string) *Pool {
	return &Pool{prefix: prefix, found: map[Slot]bool{}}
}

// Key returns the storage key of a slot.
func (p *Pool) Key(slot Slot) string {
	return p.prefix + strconv.FormatUint(uint64(slot), 10)
}

// Slot is the inverse of Key.
func (p *Pool) Slot(key string) (Slot, bool) {
	n, err := strconv.ParseUint(strings.TrimPrefix(key, p.prefix), 10, 32)
	return Slot(n), err == nil && p.Key(Slot(n)) == key
}

// Found notes, during a load, that slot holds a record.
func (p *Pool) Found(slot Slot) { p.found[slot] = true }

// Take returns a slot to write to. It prefers a stale one, since overwriting
// that saves deleting it.
func (p *Pool) Take() Slot {
	if slot, ok := pop(&p.stale); ok {
		return slot
	}
	if slot, ok := pop(&p.free); ok {
		return slot
	}
	for p.found[p.next] {
		delete(p.found, p.next)
		p.next++
	}
	p.next++
	return p.next - 1
}

// Retire notes that the record in slot is no longer needed.
func (p *Pool) Retire(slot Slot) { p.stale = append(p.stale, slot) }

// Stale counts the retired records that are still stored.
func (p *Pool) Stale() int { return len(p.stale) }

// Sweep frees up to limit retired slots, and calls erase for each. It must be
// the last use of the pool in a commit, which may write a key only once.
func (p *Pool) Sweep(limit int, erase func(Slot)) {
	for ; limit > 0; limit-- {
		slot, ok := pop(&p.stale)
		if !ok {
			return
		}
		erase(slot)
		p.free = append(p.free, slot)
	}
}

func pop(slots *[]Slot) (Slot, bool) {
	last := len(*slots) - 1
	if last < 0 {
		return 0, false
	}
	slot := (*slots)[last]
	*slots = (*slots)[:last]
	return slot, true
}
