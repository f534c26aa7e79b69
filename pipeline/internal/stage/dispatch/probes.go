package dispatch

import (
	"cmp"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/hostquirks"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// These are the calls that start out of turn while the host is busy or down. Package
// health decides when they are due, and the functions here find the turns for them.

// maxBehind bounds how far back in a line a cross-check looks.
const maxBehind = 8

// Agent describes a host that is busy or down, and is nil for any other.
func (s *Dispatcher) Agent() *event.AgentStatus {
	if s.absence.Absent() && !s.lanes.Empty() {
		return s.absence.Status(s.Clock)
	}
	return s.health.Status(s.Clock)
}

// tryArrivals starts the new turns of a slot that should not wait for the host to recover.
func (s *Dispatcher) tryArrivals(slot work.Lane) {
	arrivals, m := s.lanes.TakeArrivals(slot), s.health
	if s.absence.Absent() || m.State(s.Clock.Now) == "" {
		return
	}
	s.Allow(dispatchBytes)
	for _, b := range arrivals {
		head := s.lanes.ReadyHead(b)
		if head == nil || head.Slot != slot || !s.hasRoom(slot) || !s.Room() {
			continue
		}
		urgent := slot == work.Interrupts || slot == work.Interactive || s.isPinned(b)
		if (urgent || head == b) && m.TryNew(slot, urgent) {
			s.start(head)
		}
	}
}

func (s *Dispatcher) isPinned(b *work.Batch) bool {
	first := s.Event(s.Set.First(b))
	return first != nil && hostquirks.IsPinned(first)
}

// crossCheck tries a different turn after a failure, to tell a poison turn from an outage.
func (s *Dispatcher) crossCheck() {
	m, failed := s.health, s.lastFailed
	s.lastFailed = nil
	otherDue, behindDue := m.TakeChecks()
	if !otherDue && !behindDue || s.absence.Absent() {
		return
	}
	other := s.leastTried(failed)
	if behindDue && (other == nil || !m.Untried(other)) {
		if b := s.behind(failed); b != nil {
			m.TriedBehind(s.Clock.Now)
			s.start(b)
			return
		}
	}
	if otherDue && other != nil {
		s.start(other)
	}
}

// leastTried returns the ready turn that was tried longest ago, or never. Among equals
// it takes the newest, as the least likely to share a fault with the oldest.
func (s *Dispatcher) leastTried(except *work.Batch) (best *work.Batch) {
	for _, slot := range slotsByUrgency {
		if !s.hasRoom(slot) {
			continue
		}
		for b := range s.lanes.Ready(slot) {
			if b != except && (best == nil || cmp.Or(cmp.Compare(b.Peek().TriedRound, best.Peek().TriedRound), cmp.Compare(best.Order, b.Order)) < 0) {
				best = b
			}
		}
	}
	return best
}

// behind returns the least tried of the next few turns behind one that has failed, or nil.
func (s *Dispatcher) behind(failed *work.Batch) (best *work.Batch) {
	if failed == nil || s.lanes.ReadyHead(failed) != failed || !s.hasRoom(failed.Slot) {
		return nil
	}
	b := s.lanes.Behind(failed)
	for i := 0; i < maxBehind && b != nil && b.Due <= s.Clock.Now; i++ {
		if best == nil || b.Peek().TriedRound < best.Peek().TriedRound {
			best = b
		}
		b = s.lanes.Behind(b)
	}
	return best
}
