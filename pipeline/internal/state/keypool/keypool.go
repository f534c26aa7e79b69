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
func (s *Pool) Key(slot Slot) string {
	return s.prefix + strconv.FormatUint(uint64(slot), 10)
}

// Slot is the inverse of Key.
func (s *Pool) Slot(key string) (Slot, bool) {
	n, err := strconv.ParseUint(strings.TrimPrefix(key, s.prefix), 10, 32)
	return Slot(n), err == nil && s.Key(Slot(n)) == key
}

// Found notes, during a load, that slot holds a record.
func (s *Pool) Found(slot Slot) { s.found[slot] = true }

// Take returns a slot to write to. It prefers a stale one, since overwriting
// that saves deleting it.
func (s *Pool) Take() Slot {
	if slot, ok := pop(&s.stale); ok {
		return slot
	}
	if slot, ok := pop(&s.free); ok {
		return slot
	}
	for s.found[s.next] {
		delete(s.found, s.next)
		s.next++
	}
	s.next++
	return s.next - 1
}

// Retire notes that the record in slot is no longer needed.
func (s *Pool) Retire(slot Slot) { s.stale = append(s.stale, slot) }

// Stale counts the retired records that are still stored.
func (s *Pool) Stale() int { return len(s.stale) }

// Sweep frees up to limit retired slots, and calls erase for each. It must be
// the last use of the pool in a commit, which may write a key only once.
func (s *Pool) Sweep(limit int, erase func(Slot)) {
	for ; limit > 0; limit-- {
		slot, ok := pop(&s.stale)
		if !ok {
			return
		}
		erase(slot)
		s.free = append(s.free, slot)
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
