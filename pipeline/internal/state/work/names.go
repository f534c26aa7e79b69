package work

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keyindex"
)

// A Seed is a namespace's random number, from which every name is hashed.
type Seed uint64

// Names are the hashes by which state refers to an event's surroundings. Each
// is seeded with the one that contains it, so no two lists of strings run
// together as "a:b","c" and "a","b:c" would.
type Names struct {
	Source       uint64
	Conversation uint64
	Thread       uint64 // equal to Conversation outside any thread
	Sender       uint64 // within Source
}

// Source returns the name of a source.
func (s Seed) Source(source string) uint64 { return xxh3.HashStringSeed(source, uint64(s)) }

// Key returns the hash that identifies an event.
func (s Seed) Key(ref event.Ref) keyindex.Key {
	h := xxh3.HashString128Seed(ref.ID, s.Source(ref.Source))
	return keyindex.Key{uint32(h.Lo), uint32(h.Lo >> 32), uint32(h.Hi)}
}

// Names returns the names of e.
func (s Seed) Names(e *event.Event) Names {
	n := Names{Source: s.Source(e.Source)}
	n.Conversation = xxh3.HashStringSeed(e.Conversation, n.Source)
	n.Thread = n.Conversation
	if e.Thread != nil {
		n.Thread = xxh3.HashStringSeed(*e.Thread, n.Conversation)
	}
	n.Sender = xxh3.HashStringSeed(e.Sender.ID, Pair(n.Source, 0))
	return n
}

// Pair returns the name of b within a.
func Pair(a, b uint64) uint64 {
	var bytes [16]byte
	binary.LittleEndian.PutUint64(bytes[:], a)
	binary.LittleEndian.PutUint64(bytes[8:], b)
	return xxh3.Hash(bytes[:])
}
