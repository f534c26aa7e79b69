package dispatch

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// An operator may erase events of a turn while the host has it. If the host accepts the
// turn, they were delivered. After any other end of the call they are dropped, and the
// rest goes on as a new turn, which the failed or refused call does not count against.

// endErased ends the call of a turn that has erased events and was not accepted.
// It reports whether the turn was such a one.
func (s *Dispatcher) endErased(d *delivery) bool {
	b := d.turn
	if !d.reply.NoHost && d.reply.Status == event.StatusAccepted {
		if s.Set.First(b).Is(work.Erased) {
			d.turnID = event.ErasedTurnID
		}
		return false
	}
	if !s.HasErased(b) {
		return false
	}
	if d.reply.NoHost {
		s.foundNoHost(d)
	}
	s.releaseHeldCall()
	s.turns.DropErased(b)
	if s.lanes.Empty() {
		s.health.Idle()
	}
	return true
}

// erasedWhole removes the erased events that a crash or a stop has left in a turn that is
// about to be sent again. It reports whether the turn had no others.
func (s *Dispatcher) erasedWhole(b *work.Batch) bool {
	return b.Is(work.Attempted) && s.HasErased(b) && !s.turns.DropErased(b)
}
