package work

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keyindex"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
)

// Restore links the loaded rows, and returns the batches by Order. Of two with
// the same Order, which are the parts of a cut turn, the attempted one is first.
func (s *Set) Restore() ([]*Batch, error) {
	s.byKey = keyindex.New(s.items.Len(), s.keyOf)
	batches := make([]*Batch, 0, s.batches.Len())
	linked := 0
	for id, b := range s.batches.All() {
		b.id = id
		for next := b.first; next != 0; linked++ {
			it := s.items.Get(next)
			if it == nil || it.batch != 0 {
				return nil, fmt.Errorf("%w: batch %d has a broken list of events", record.ErrDamaged, id)
			}
			it.id, b.last, next = next, next, it.next
			s.enter(b, it)
			s.countAbsorbed(it, 1)
			s.index(it)
		}
		if b.Empty() || !s.paired(b) {
			return nil, fmt.Errorf("%w: batch %d has lost its events or its context", record.ErrDamaged, id)
		}
		batches = append(batches, b)
	}
	if linked != s.items.Len() {
		return nil, fmt.Errorf("%w: %d events are in no batch", record.ErrDamaged, s.items.Len()-linked)
	}
	slices.SortFunc(batches, func(a, b *Batch) int {
		return cmp.Or(cmp.Compare(a.Order, b.Order), cmp.Compare(b.Flags&Attempted, a.Flags&Attempted))
	})
	return batches, nil
}

// paired reports whether a turn and its context refer to each other.
func (s *Set) paired(b *Batch) bool {
	if b.Peek().Context == 0 {
		return b.Place != Context
	}
	other := s.batches.Get(b.extra.Context)
	return other != nil && other.Peek().Context == b.id && (b.Place == Context) != (other.Place == Context)
}

// Salvage comes before Restore if the rows were loaded from a damaged log. It
// keeps each batch whose list is whole and for which fits is true, and deletes the
// others. It also deletes, and returns, every item that is in none of those kept.
func (s *Set) Salvage(fits func(*Batch, []*Item) bool) (deleted []*Item) {
	// A row that is out of date may lead to an ID that has since been used again.
	// Nothing tells which of the two references is the true one.
	references := map[table.ID]int{}
	for _, it := range s.items.All() {
		references[it.next]++
	}
	for _, b := range s.batches.All() {
		references[b.first]++
	}
	for id, b := range s.batches.All() {
		b.id = id
		if items := s.list(b, references); items == nil || !fits(b, items) {
			s.batches.Delete(id)
		}
	}

	kept := map[table.ID]bool{}
	for id, b := range s.batches.All() {
		if !s.paired(b) {
			s.batches.Delete(id)
			continue
		}
		for next := b.first; next != 0; next = s.items.Get(next).next {
			kept[next] = true
		}
	}
	for id, it := range s.items.All() {
		if !kept[id] {
			s.items.Delete(id)
			deleted = append(deleted, it)
		}
	}
	return deleted
}

// list returns the items of a batch that is not yet linked, or nil if any is
// missing or has a second reference.
func (s *Set) list(b *Batch, references map[table.ID]int) (items []*Item) {
	for next := b.first; next != 0; {
		it := s.items.Get(next)
		if it == nil || references[next] != 1 {
			return nil
		}
		items, next = append(items, it), it.next
	}
	return items
}
