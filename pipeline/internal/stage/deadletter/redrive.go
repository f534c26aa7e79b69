package deadletter

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/hostquirks"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// redrive returns a dead letter to where it came from, with all its attempts left.
func (s *Letters) redrive(b *work.Batch) {
	s.Remove(b)
	for it := range s.Set.Items(b) {
		it.Rules = it.Rules&^work.Unreadable | work.Redriven
		s.Set.TouchItem(it)
	}
	if b.Peek().Origin == work.Turn {
		id := b.Peek().TurnID
		s.move(b, work.Turn)
		if first := s.Event(s.Set.First(b)); first != nil && hostquirks.IsPinned(first) {
			s.turns.Rename(b, first) // Under its old id the host would accept it without running it.
		} else if b.Is(work.Attempted) {
			b.Extra().TurnID = id
			s.ExtraBytes += b.ExtraBytes()
		}
		b.Extra().Redriven = true
		switch {
		case b.Slot == work.Interrupts:
		case b.Lane == work.Interactive:
			b.Slot = work.RedrivenSlot
		default:
			b.Slot = b.Lane
		}
		s.lanes.Restore(b)
		s.OnRedrive()
		return
	}
	for it := range s.Set.Items(b) {
		if !it.Is(work.Settled) {
			s.Set.Detach(it)
			it.History, it.Flags = work.History{Rules: work.Redriven}, it.Flags&work.Unacked
			s.ingress.Enter(it)
		}
	}
	s.Discard(b)
}

// purge erases a dead letter, and enters its events in the ledger.
func (s *Letters) purge(b *work.Batch) {
	for it := range s.Set.Items(b) {
		if !it.Is(work.Settled) {
			s.Ledger.Add(it.Key, it.Source, outcomeOf(b, it), s.Clock.Now)
		}
	}
	s.Remove(b)
	s.Discard(b)
}
