package work

import (
	"iter"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keyindex"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
)

// A Set holds every item and batch.
type Set struct {
	order   *uint64 // the last Order given, kept in the head record
	items   *table.Slab[Item, *Item]
	batches *table.Slab[Batch, *Batch]
	byKey   *keyindex.Index

	backlog, backlogBytes uint64
	absorbed              int
}

// NewSet returns an empty set. After loading its tables, call Restore.
func NewSet(order *uint64) *Set {
	s := &Set{order: order, items: table.NewSlab[Item](80), batches: table.NewSlab[Batch](96)}
	s.byKey = keyindex.New(0, s.keyOf)
	return s
}

func (s *Set) keyOf(id uint32) keyindex.Key { return s.items.Get(table.ID(id)).Key }

// Tables returns the tables of items and of batches.
func (s *Set) Tables() (items, batches table.Table) { return s.items, s.batches }

// Backlog counts the items that are not settled, and their bytes.
func (s *Set) Backlog() (events, bytes uint64) { return s.backlog, s.backlogBytes }

// Absorbed counts the edits that stand behind their targets.
func (s *Set) Absorbed() int { return s.absorbed }

func (s *Set) countAbsorbed(it *Item, delta int) {
	if it.Rules.Has(Absorbed) {
		s.absorbed += delta
	}
}

// Add keeps a new item, which has to be put in a batch before the commit.
func (s *Set) Add(it *Item) {
	it.id = s.items.Add(it)
	s.index(it)
}

// index lets an item be found by its key, and counts it in the backlog.
func (s *Set) index(it *Item) {
	if !it.Is(Copy) {
		s.byKey.Put(it.Key, uint32(it.id))
	}
	if !it.Is(Settled) {
		s.backlog++
		s.backlogBytes += uint64(it.Size)
	}
}

// Find returns the item of an event, or nil.
func (s *Set) Find(key keyindex.Key) *Item {
	if id, ok := s.byKey.Get(key); ok {
		return s.items.Get(table.ID(id))
	}
	return nil
}

// Settle takes an item out of the backlog.
func (s *Set) Settle(it *Item) {
	if !it.Is(Settled) {
		it.Flags |= Settled
		s.backlog--
		s.backlogBytes -= uint64(it.Size)
		s.TouchItem(it)
	}
}

// Remove forgets an item, and takes it out of its batch if it is in one.
func (s *Set) Remove(it *Item) {
	s.Detach(it)
	s.Settle(it)
	s.byKey.Delete(it.Key, uint32(it.id))
	s.items.Delete(it.id)
}

// TouchItem marks an item as changed.
func (s *Set) TouchItem(it *Item) { s.items.Touch(it.id) }

// Bodies visits the number of every item's body.
func (s *Set) Bodies(yield func(uint64) bool) {
	for _, it := range s.items.All() {
		if !yield(it.Body) {
			return
		}
	}
}

// New returns an empty batch, which has to be filled or discarded before the commit.
func (s *Set) New(place Place, conversation, thread uint64) *Batch {
	b := &Batch{Conversation: conversation, Thread: thread}
	b.id = s.batches.Add(b)
	s.Move(b, place)
	return b
}

// Move makes a batch the newest in a place, and clears what it had in the last.
func (s *Set) Move(b *Batch, place Place) {
	b.Place, b.Flags, b.Due, b.extra = place, 0, 0, nil
	s.Renumber(b)
}

// Renumber makes a batch the newest.
func (s *Set) Renumber(b *Batch) {
	b.Order = s.NewOrder()
	s.Touch(b)
}

// NewOrder returns a number that no batch has had.
func (s *Set) NewOrder() uint64 {
	*s.order++
	return *s.order
}

// LastOrder returns the Order of the newest batch.
func (s *Set) LastOrder() uint64 { return *s.order }

// Discard forgets a batch that is empty.
func (s *Set) Discard(b *Batch) { s.batches.Delete(b.id) }

// Touch marks a batch as changed.
func (s *Set) Touch(b *Batch) { s.batches.Touch(b.id) }

// Batches visits every batch.
func (s *Set) Batches() iter.Seq2[table.ID, *Batch] { return s.batches.All() }

// BatchOf returns the batch that an item is in, or nil.
func (s *Set) BatchOf(it *Item) *Batch { return s.batches.Get(it.batch) }

// Context returns the context of a turn, or nil.
func (s *Set) Context(turn *Batch) *Batch {
	if turn.extra == nil {
		return nil
	}
	return s.batches.Get(turn.extra.Context)
}

// AddContext puts the items of context, which is used up, behind those that
// the turn has.
func (s *Set) AddContext(turn, context *Batch) {
	if have := s.Context(turn); have != nil {
		s.Join(have, context)
		return
	}
	s.Move(context, Context)
	context.Extra().Context = turn.id
	turn.Extra().Context = context.id
	s.Touch(turn)
}

// TakeContext separates a turn from its context, and returns that or nil.
func (s *Set) TakeContext(turn *Batch) *Batch {
	context := s.Context(turn)
	if context != nil {
		turn.extra.Context = 0
		s.Touch(turn)
	}
	return context
}

// TurnOf returns the turn that has a batch as its context.
func (s *Set) TurnOf(context *Batch) *Batch { return s.batches.Get(context.extra.Context) }
