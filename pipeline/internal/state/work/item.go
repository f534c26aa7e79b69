// Package work is what moves through the stages. An [Item] stands for one
// event, and a [Batch] is a list of items that wait together in one [Place].
//
// Neither holds an event's text or ids, and both are kept small, because the
// whole backlog of them is in memory.
package work

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keyindex"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
)

// An Item is one event that has a body. After changing it, call [Set.TouchItem].
type Item struct {
	Body uint64 // its number among the bodies
	At   int64  // when it was accepted, or became context
	Key  keyindex.Key
	Size uint32 // of the event as JSON
	History
	Source uint16 // the ledger's number for its source, while it is dead
	Flags  ItemFlags

	id, batch, next table.ID
}

// ItemFlags is a set of facts about an item.
type ItemFlags uint8

const (
	// Settled marks an item whose outcome is in the ledger. It is kept as
	// context, or as an edit.
	Settled ItemFlags = 1 << iota
	// Copy marks a settled item that repeats an edit or delete for the sake of a
	// target that has not arrived. It cannot be found by its key.
	Copy
	// Unacked marks an item whose platform has not been acknowledged.
	Unacked
	// Ungated marks an item of an album, which meets the last rules of the gate
	// with the rest of that album.
	Ungated
	// Heard marks an ungated item that is meant for the agent.
	Heard
	// Erased marks an item that an operator has erased. It is removed in the same step,
	// unless its turn is with the host. Then it stays, with an empty body, until the call ends.
	Erased
)

// Is reports whether the item has any of flags.
func (it *Item) Is(flags ItemFlags) bool { return it.Flags&flags != 0 }

// Fields implements [record.Value].
func (it *Item) Fields(c *record.Coder) {
	record.Uint(c, &it.Body)
	record.Int(c, &it.At)
	it.Key.Fields(c)
	record.Uint(c, &it.Size)
	record.Uint(c, &it.Source)
	record.Uint(c, &it.Flags)
	record.Uint(c, &it.next)
	it.History.Fields(c)
}
