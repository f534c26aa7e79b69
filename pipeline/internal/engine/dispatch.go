package engine

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A turn that was with the host when the process died spends no attempt, so
// crashes are counted apart. After a few, such turns go one at a time, lest the
// one that kills the host takes its neighbours with it.
const (
	suspectCrashes = 2
	maxCrashes     = 5
	suspectWaitMS  = 1000
)

// A Call is a delivery to make. Answer it with [Engine.Answered].
type Call struct {
	ID        uint64
	Turn      event.Turn
	TimeoutMS int64
}

// dispatcher is what the state knows of the host. None of it is stored.
type dispatcher struct {
	interrupted []*work.Batch // the turns that were in flight, during a load
	suspect     *work.Batch   // the one in flight that has crashed before
	// While the host is absent nothing is sent before pausedUntil.
	pausedUntil, pauseMS int64
}

// hurry ends a pause, for a turn that a person is waiting for.
func (d *dispatcher) hurry() { d.pausedUntil = 0 }

// dispatch starts the calls that the lanes have room for, the most urgent first.
func (s *State) dispatch(in Input) {
	s.lanes.Promote(s.clock.Now)
	if s.clock.Now < s.dispatcher.pausedUntil && !in.Insist {
		return
	}
	slots := []work.Lane{work.Interrupts, work.Interactive, work.Actionable, work.Background, work.DigestLane}
	if in.Urgent {
		slots = slots[:2]
	}
	for _, slot := range slots {
		if s.lanes.Next(slot) == nil {
			continue
		}
		if _, quiet := s.policy.Quiet(slot, s.clock.Wall); quiet {
			continue
		}
		s.within(dispatchBytes, func() bool {
			b := s.lanes.Next(slot)
			if b == nil || s.lanes.Running(slot) >= s.policy.Lane(slot).Concurrency {
				return false
			}
			s.start(b)
			return true
		})
	}
}

// dispatchWake returns when a turn that is ready stops being held back.
func (s *State) dispatchWake() int64 {
	wake := int64(work.Never)
	for slot := range work.Slots {
		if s.lanes.Next(slot) == nil {
			continue
		}
		if until, quiet := s.policy.Quiet(slot, s.clock.Wall); quiet {
			wake = min(wake, s.clock.FromWall(until))
		} else if s.dispatcher.pausedUntil > s.clock.Now {
			wake = min(wake, s.dispatcher.pausedUntil)
		}
	}
	return wake
}

// start sends a turn to the host, or else takes it out of the way.
func (s *State) start(b *work.Batch) {
	crashes := b.Peek().Crashes
	if crashes >= maxCrashes {
		s.lanes.Remove(b)
		s.bury(b, event.ReasonMaxAttempts, "the process died during each of its deliveries")
		return
	}
	if crashes >= suspectCrashes && s.dispatcher.suspect != nil {
		s.lanes.Delay(b, s.clock.Now+suspectWaitMS)
		return
	}
	first := !b.Is(work.Attempted)
	if first {
		if b = s.fit(b); b == nil {
			return
		}
	}
	turn, refs, whole := s.turn(b)
	if !whole {
		s.lanes.Remove(b)
		s.set.Mark(b, work.Unreadable)
		s.bury(b, event.ReasonMaxAttempts, "unreadable pending turn")
		return
	}
	if crashes >= suspectCrashes {
		s.dispatcher.suspect = b
	}

	e := s.engine
	f := &flight{database: e.database, turn: b, slot: b.Slot, turnID: turn.ID, refs: refs, first: first}
	x := b.Extra()
	x.Caller, x.Call = e.options.Instance, e.flights.start(f)
	b.Flags |= work.Attempted
	s.lanes.Fly(b, f.slot)
	s.set.Touch(b)
	turn.Attempt = x.Attempts + 1
	s.effects.Calls = append(s.effects.Calls, Call{ID: x.Call, Turn: turn, TimeoutMS: s.policy.Lane(b.Lane).VisibilityMS})
	s.effects.Report.Dispatched++
}
