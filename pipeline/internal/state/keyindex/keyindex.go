// Package keyindex finds a remembered event by the hash of its identity.
//
// A Go map would hold each key a second time. This index holds eight bytes a
// slot and no pointers, and asks its owner for the rest of a key, which is
// what lets millions of events be remembered in little memory.
package keyindex

import "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"

// A Key is a 96-bit hash of an event's source and id. With five million
// remembered, a new event is taken for a duplicate once in 10^22.
type Key [3]uint32

// Fields implements [record.Value].
func (k *Key) Fields(c *record.Coder) {
	for i := range k {
		record.Uint(c, &k[i])
	}
}

// An Index maps keys to numbers, by linear probing.
type Index struct {
	keyOf func(number uint32) Key
	slots []slot
	count int
}

type slot struct {
	hash   uint32 // zero if the slot is empty
	number uint32
}

// New returns an index with room for size keys. keyOf returns the key of any
// number that is in the index.
func New(size int, keyOf func(number uint32) Key) *Index {
	slots := 16
	for crowded(size, slots) {
		slots *= 2
	}
	return &Index{keyOf: keyOf, slots: make([]slot, slots)}
}

func crowded(count, slots int) bool { return count > slots/4*3 }

func hashOf(key Key) uint32 { return max(key[0], 1) }

// find returns the position of key, or of the empty slot where it would go.
func (x *Index) find(key Key) uint32 {
	hash, mask := hashOf(key), uint32(len(x.slots)-1)
	for i := hash & mask; ; i = (i + 1) & mask {
		if s := x.slots[i]; s.hash == 0 || s.hash == hash && x.keyOf(s.number) == key {
			return i
		}
	}
}

// Get returns the number of key.
func (x *Index) Get(key Key) (number uint32, ok bool) {
	s := x.slots[x.find(key)]
	return s.number, s.hash != 0
}

// Put sets the number of key.
func (x *Index) Put(key Key, number uint32) {
	if crowded(x.count+1, len(x.slots)) {
		x.resize(2 * len(x.slots))
	}
	s := &x.slots[x.find(key)]
	if s.hash == 0 {
		x.count++
	}
	*s = slot{hashOf(key), number}
}

// Delete removes key if it has that number.
func (x *Index) Delete(key Key, number uint32) {
	gap := x.find(key)
	if s := x.slots[gap]; s.hash == 0 || s.number != number {
		return
	}
	// Close the gap with each later slot whose probe passes through it.
	mask := uint32(len(x.slots) - 1)
	for i := (gap + 1) & mask; x.slots[i].hash != 0; i = (i + 1) & mask {
		if (i-x.slots[i].hash)&mask >= (i-gap)&mask {
			x.slots[gap], gap = x.slots[i], i
		}
	}
	x.slots[gap] = slot{}
	x.count--
	if len(x.slots) > 4096 && x.count < len(x.slots)/16 {
		x.resize(len(x.slots) / 4)
	}
}

func (x *Index) resize(size int) {
	old, mask := x.slots, uint32(size-1)
	x.slots = make([]slot, size)
	for _, s := range old {
		if s.hash == 0 {
			continue
		}
		i := s.hash & mask
		for x.slots[i].hash != 0 {
			i = (i + 1) & mask
		}
		x.slots[i] = s
	}
}
