package work

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
)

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
