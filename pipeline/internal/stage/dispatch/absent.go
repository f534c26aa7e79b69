package dispatch

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A call has to be committed before it is made, or a crash could let its turn change
// after the host had seen it. To look for an absent host without writing, the turn
// that is used stays stored as in flight, and the same call is made again and again.
// In memory it goes back to its lane in between, where it can still be edited.

// A heldCall is the turn that is used to look for an absent host.
type heldCall struct {
	turn *work.Batch
	// commit numbers the commit that stored the turn as in flight. After any later commit,
	// the turn has to be stored again before the next call.
	commit uint64
}

// recordCall gives a delivery its number, and has the store say that its turn is with the host.
func (s *Dispatcher) recordCall(d *delivery) {
	x := d.turn.Extra()
	absent := s.absence.Absent()
	if absent {
		s.absence.Look(s.Clock.Now)
	}
	if absent && s.heldCall == (heldCall{d.turn, s.Commits}) && !s.Changed() && s.deliveries.byCall[x.Call] == nil {
		s.deliveries.start(d, x.Call)
		return
	}
	s.deliveries.start(d, s.deliveries.Number())
	x.Caller, x.Call, x.SeeksHost = s.options.Instance, d.call, absent
	s.touchTurn(d.turn)
	if absent {
		s.releaseHeldCall()
		s.heldCall = heldCall{d.turn, s.Commits + 1}
	}
}

// releaseHeldCall has the next commit store the held call's turn as it is in memory, and
// so no longer as in flight.
func (s *Dispatcher) releaseHeldCall() {
	if b := s.heldCall.turn; b != nil && b.Place == work.Turn && b.InLine() {
		s.touchTurn(b)
	}
	s.heldCall = heldCall{}
}

// foundNoHost pauses the lanes. The call costs nothing, and a turn that nobody
// has seen may still be edited.
func (s *Dispatcher) foundNoHost(d *delivery) {
	o := s.options
	if d.first && !d.reply.CutShort && !s.lanes.WasCut(d.turn) {
		d.turn.Flags &^= work.Attempted
	}
	if s.heldCall != (heldCall{d.turn, s.Commits}) {
		s.touchTurn(d.turn)
	}
	s.absence.Missed(o.RetryMinMS, o.RetryMaxMS, s.Clock.Now)
}

// touchTurn marks a turn as changed. Its strings count towards the size of the step.
func (s *Dispatcher) touchTurn(b *work.Batch) {
	s.Set.Touch(b)
	s.ExtraBytes += b.ExtraBytes()
}
