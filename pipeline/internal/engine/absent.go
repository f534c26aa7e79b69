package engine

import "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"

// A call has to be committed before it is made, or a crash could let its turn change
// after the host had seen it. To look for an absent host without writing, the turn
// that is used stays stored as in flight, and the same call is made again and again.
// In memory it goes back to its lane in between, where it can still be edited.

// A lookout is the turn that is stored in that way.
type lookout struct {
	turn *work.Batch
	// commit is the count of the commit that stored it. Any later one may have changed that.
	commit uint64
}

// recordCall gives a flight its number, and has the store say that its turn is with the host.
func (s *State) recordCall(f *flight) {
	e, d, x := s.engine, &s.dispatcher, f.turn.Extra()
	absent := d.absence.Absent()
	if absent {
		d.absence.Look(s.clock.Now)
	}
	if absent && d.lookout == (lookout{f.turn, s.commits}) && !s.changed() && e.flights.byCall[x.Call] == nil {
		e.flights.start(f, x.Call)
		return
	}
	e.flights.start(f, e.flights.number())
	x.Caller, x.Call, x.Lookout = e.options.Instance, f.call, absent
	s.touchTurn(f.turn)
	if absent {
		s.releaseLookout()
		d.lookout = lookout{f.turn, s.commits + 1}
	}
}

// releaseLookout has the lookout stored as it really is.
func (s *State) releaseLookout() {
	if b := s.dispatcher.lookout.turn; b != nil && b.Place == work.Turn && b.InLine() {
		s.touchTurn(b)
	}
	s.dispatcher.lookout = lookout{}
}

// foundNoHost pauses the lanes. The call costs nothing, and a turn that nobody
// has seen may still be edited.
func (s *State) foundNoHost(f *flight) {
	d, o := &s.dispatcher, s.engine.options
	if f.first && !f.reply.CutShort && !s.lanes.WasCut(f.turn) {
		f.turn.Flags &^= work.Attempted
	}
	if d.lookout != (lookout{f.turn, s.commits}) {
		s.touchTurn(f.turn)
	}
	d.absence.Missed(o.RetryMinMS, o.RetryMaxMS, s.clock.Now)
}

// touchTurn marks a turn as changed. Its strings count towards the size of the step.
func (s *State) touchTurn(b *work.Batch) {
	s.set.Touch(b)
	s.extraBytes += b.ExtraBytes()
}
