package budget

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/hostquirks"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// maxImportant bounds how many important events a digest holds before it stops taking
// more from the next one, since taking each walks that list.
const maxImportant = 200

// putImportantFirst moves to the front of a digest that is about to go the important
// events that the budget has put off: those further back in it, and those that wait for
// the next digest. Otherwise they would wait behind days of noise. It reports whether
// it changed the digest.
func (s *Keeper) putImportantFirst(b *work.Batch, turn *event.Turn) bool {
	if hostquirks.IsPinned(&turn.Events[0]) { // Such a digest is for one conversation alone.
		return false
	}
	held, inOrder := s.countImportant(b)
	next := s.digest.Waiting()
	late := s.findImportant(next, maxImportant-held)
	if inOrder && len(late) == 0 {
		return false
	}

	for rest := s.lanes.Rest(b); rest != nil; rest = s.lanes.Rest(b) {
		s.lanes.Remove(rest)
		s.Set.Join(b, rest)
	}
	for _, it := range late {
		s.Set.Append(b, it)
	}
	s.Tidy(next)

	important, others := s.Set.New(work.Digest, 0, 0), s.Set.New(work.Digest, 0, 0)
	for it := s.Set.First(b); it != nil; it = s.Set.First(b) {
		if s.isImportant(it) {
			s.Set.Append(important, it)
		} else {
			s.Set.Append(others, it)
		}
	}
	s.Set.Join(b, important)
	s.Set.Join(b, others)
	return true
}

// countImportant counts the important events in all the parts of a digest, and reports
// whether they come before the others.
func (s *Keeper) countImportant(b *work.Batch) (count int, inOrder bool) {
	inOrder, afterOther := true, false
	for part := b; part != nil; part = s.lanes.Rest(part) {
		for it := s.Set.First(part); it != nil; it = s.Set.Next(it) {
			if s.isImportant(it) {
				count++
				inOrder = inOrder && !afterOther
			} else {
				afterOther = true
			}
		}
	}
	return count, inOrder
}

// findImportant returns up to limit important events that any digest may carry.
func (s *Keeper) findImportant(b *work.Batch, limit int) (found []*work.Item) {
	if b == nil {
		return nil
	}
	for it := s.Set.First(b); it != nil && len(found) < limit; it = s.Set.Next(it) {
		if !s.isImportant(it) {
			continue
		}
		if e := s.Event(it); e != nil && !hostquirks.IsPinned(e) {
			found = append(found, it)
		}
	}
	return found
}

// isImportant reports whether, but for the budget, an event would have been promoted.
func (s *Keeper) isImportant(it *work.Item) bool {
	if !it.Noted(event.RuleBudget) {
		return false
	}
	if lane, named := it.NamedLane(); named {
		return lane <= work.Actionable
	}
	if class := it.Class(); class != "" {
		return class == event.ClassUrgent || class == event.ClassActionable
	}
	return it.Score() >= int(s.Policy.Salience.Thresholds.Actionable)
}
