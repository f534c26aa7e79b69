// Package shelf hands out the keys of one family of records, and uses each
// again once its record is gone. OpenHuman's storage keeps a row for every key
// ever deleted, so the keys in use must not drift.
package shelf

import (
	"strconv"
	"strings"
)

// A Slot numbers one key of a shelf.
type Slot uint32

// A Shelf tracks the slots under one prefix.
type Shelf struct {
	prefix string
	found  map[Slot]bool // slots at or above next that held a record at load
	next   Slot
	free   []Slot // hold nothing
	stale  []Slot // hold a record that nobody needs
}

// New returns an empty shelf for the keys under prefix, which ends in "/".
func New(prefix string) *Shelf {
	return &Shelf{prefix: prefix, found: map[Slot]bool{}}
}

// Key returns the storage key of a slot.
func (s *Shelf) Key(slot Slot) string {
	return s.prefix + strconv.FormatUint(uint64(slot), 10)
}

// Slot is the inverse of Key.
func (s *Shelf) Slot(key string) (Slot, bool) {
	n, err := strconv.ParseUint(strings.TrimPrefix(key, s.prefix), 10, 32)
	return Slot(n), err == nil && s.Key(Slot(n)) == key
}

// Found notes, during a load, that slot holds a record.
func (s *Shelf) Found(slot Slot) { s.found[slot] = true }

// Take returns a slot to write to. It prefers a stale one, since overwriting
// that saves deleting it.
func (s *Shelf) Take() Slot {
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
func (s *Shelf) Retire(slot Slot) { s.stale = append(s.stale, slot) }

// Stale counts the retired records that are still stored.
func (s *Shelf) Stale() int { return len(s.stale) }

// Sweep frees up to limit retired slots, and calls erase for each. It must be
// the last use of the shelf in a commit, which may write a key only once.
func (s *Shelf) Sweep(limit int, erase func(Slot)) {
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
