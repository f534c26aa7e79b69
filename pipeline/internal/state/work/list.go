package work

import "iter"

// The items of a batch form a list in which each stores only its successor, so
// joining or cutting batches changes a few rows however long they are.

// First returns the first item of a batch, or nil.
func (s *Set) First(b *Batch) *Item { return s.items.Get(b.first) }

// Items visits the items of a batch. The one visited may be moved or removed.
func (s *Set) Items(b *Batch) iter.Seq[*Item] {
	return func(yield func(*Item) bool) {
		for it := s.First(b); it != nil; {
			next := s.items.Get(it.next)
			if !yield(it) {
				return
			}
			it = next
		}
	}
}

// Next returns the first item after it that is not an absorbed edit, or nil.
func (s *Set) Next(it *Item) *Item { return s.items.Get(s.lastEdit(it).next) }

// Edits returns the edits that an item has absorbed.
func (s *Set) Edits(it *Item) []*Item {
	var edits []*Item
	for next := s.items.Get(it.next); next != nil && next.Rules.Has(Absorbed); next = s.items.Get(next.next) {
		edits = append(edits, next)
	}
	return edits
}

// lastEdit returns the last of an item and its edits.
func (s *Set) lastEdit(it *Item) *Item {
	for {
		next := s.items.Get(it.next)
		if next == nil || !next.Rules.Has(Absorbed) {
			return it
		}
		it = next
	}
}

// enter makes b an item's batch. The caller links it into the list.
func (s *Set) enter(b *Batch, it *Item) {
	it.batch = b.id
	if !it.Rules.Has(Absorbed) {
		b.events++
	}
}

// link makes next follow before, or start the batch if before is nil.
func (s *Set) link(b *Batch, before, next *Item) {
	to := &b.first
	if before != nil {
		to = &before.next
		s.TouchItem(before)
	} else {
		s.Touch(b)
	}
	switch {
	case next != nil:
		*to = next.id
	case before != nil:
		*to, b.last = 0, before.id
	default:
		*to, b.last = 0, 0
	}
}

// Append moves an item, with its edits, to the end of a batch that it is not in.
func (s *Set) Append(b *Batch, it *Item) {
	edits := s.Edits(it)
	s.insert(b, s.items.Get(b.last), it)
	for _, edit := range edits {
		s.insert(b, s.items.Get(b.last), edit)
	}
}

// Absorb moves an edit behind its target and the target's other edits.
func (s *Set) Absorb(target, edit *Item) {
	s.Detach(edit)
	edit.Rules |= Absorbed
	s.insert(s.BatchOf(target), s.lastEdit(target), edit)
}

func (s *Set) insert(b *Batch, before, it *Item) {
	s.Detach(it)
	var next *Item
	if before != nil {
		next = s.items.Get(before.next)
	}
	s.link(b, before, it)
	s.link(b, it, next)
	s.enter(b, it)
	s.countAbsorbed(it, 1)
}

// Detach takes one item out of its batch, if it is in one. It is quickest for
// the first.
func (s *Set) Detach(it *Item) {
	b := s.BatchOf(it)
	if b == nil {
		return
	}
	var before *Item
	for id := b.first; id != it.id; id = before.next {
		before = s.items.Get(id)
	}
	s.unlink(b, before, it)
}

// HasFlagged reports whether any item of a batch has a flag.
func (s *Set) HasFlagged(b *Batch, flag ItemFlags) bool {
	for it := range s.Items(b) {
		if it.Is(flag) {
			return true
		}
	}
	return false
}

// DetachFlagged takes out the items of a batch that have a flag, in one walk, and returns them.
func (s *Set) DetachFlagged(b *Batch, flag ItemFlags) (detached []*Item) {
	var before *Item
	for it := range s.Items(b) {
		if it.Is(flag) {
			s.unlink(b, before, it)
			detached = append(detached, it)
		} else {
			before = it
		}
	}
	return detached
}

// unlink takes out an item that follows before, or that starts the batch if before is nil.
func (s *Set) unlink(b *Batch, before, it *Item) {
	s.link(b, before, s.items.Get(it.next))
	s.countAbsorbed(it, -1)
	it.batch, it.next = 0, 0
	if !it.Rules.Has(Absorbed) {
		b.events--
	}
}

// Join moves the items of from to the end of to, and discards from.
func (s *Set) Join(to, from *Batch) {
	if !from.Empty() {
		for it := range s.Items(from) {
			s.enter(to, it)
		}
		s.link(to, s.items.Get(to.last), s.First(from))
		to.last = from.last
	}
	s.Discard(from)
}

// Cut moves the first n events of b, with their edits, to a new batch in the
// same place and lane. n is at least one, and less than b.Len().
func (s *Set) Cut(b *Batch, n int) *Batch {
	front := s.New(b.Place, b.Conversation, b.Thread)
	front.Lane, front.Slot, front.first = b.Lane, b.Slot, b.first
	var last *Item
	for it := range s.Items(b) {
		if front.Len() == n && !it.Rules.Has(Absorbed) {
			s.link(b, nil, it)
			break
		}
		s.enter(front, it)
		last = it
	}
	s.link(front, last, nil)
	b.events -= front.events
	return front
}
