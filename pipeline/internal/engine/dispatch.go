package engine

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/health"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A turn that was with the host when the process died spends no attempt, so crashes
// are counted apart. After a few, such turns go one at a time, so that the one that
// kills the host does not take its neighbours with it. maxCrashes is far more than
// the restarts that could all fall within one turn's delivery by chance.
const (
	suspectCrashes = 2
	maxCrashes     = 10
	suspectWaitMS  = 1000
)

// slotsByUrgency is the order in which turns get the calls that the host has room for.
var slotsByUrgency = []work.Lane{work.Interrupts, work.Interactive, work.Actionable, work.RedrivenSlot, work.Background, work.DigestLane}

// A Call is a delivery to make. Answer it with [Engine.Answered].
type Call struct {
	ID        uint64
	Turn      event.Turn
	TimeoutMS int64
}

// dispatcher is the part of dispatch that is not stored.
type dispatcher struct {
	interrupted []*work.Batch // the turns that were in flight, during a load
	suspect     *work.Batch   // the one in flight that has crashed before
	lastFailed  *work.Batch   // the turn whose call failed last, until the next dispatch
	absence     health.Absence
	lookout     lookout
	giveUpAt    int64 // when to look for turns that have waited too long; zero is at once
}

// hurry ends the pause for an absent host, for a turn that a person is waiting for.
func (d *dispatcher) hurry() { d.absence.Hurry() }

// dispatch starts the calls that the lanes and the host have room for, the most urgent first.
func (s *State) dispatch(in Input) {
	now, d := s.clock.Now, &s.dispatcher
	s.root.health.Tick(now, max(giveUpEveryMS, 2*s.engine.options.RetryMaxMS))
	d.absence.Tick(now)
	s.giveUp()
	s.lanes.Promote(now)
	slots := slotsByUrgency
	if in.Urgent {
		slots = slots[:2]
	}
	s.crossCheck()
	for _, slot := range slots {
		s.tryArrivals(slot)
		if s.lanes.Next(slot) == nil {
			continue
		}
		s.within(dispatchBytes, func() bool {
			b := s.lanes.Next(slot)
			if b == nil || !s.hasRoom(slot) || s.root.health.NextStart(slot, s.openCalls(), now) > now ||
				now < d.absence.PausedUntil() && !in.Insist {
				return false
			}
			s.start(b)
			return true
		})
	}
}

// hasRoom reports whether a slot's concurrency and quiet hours allow another call.
func (s *State) hasRoom(slot work.Lane) bool {
	if _, quiet := s.policy.Quiet(slot, s.clock.Wall); quiet {
		return false
	}
	limit := s.policy.Lane(slot).Concurrency
	if slot != work.Interactive && slot != work.RedrivenSlot {
		return s.lanes.Running(slot) < limit
	}
	// Redriven turns share the interactive lane's calls, but leave one for a person.
	redriven := s.lanes.Running(work.RedrivenSlot)
	return s.lanes.Running(work.Interactive)+redriven < limit && (slot == work.Interactive || redriven < max(1, limit-1))
}

// openCalls counts the calls in flight, but for interrupts, which even a busy host takes.
func (s *State) openCalls() (open int) {
	for _, slot := range slotsByUrgency[1:] {
		open += s.lanes.Running(slot)
	}
	return open
}

// heldUntil returns the time until which the host's state or quiet hours hold a slot back.
func (s *State) heldUntil(slot work.Lane) int64 {
	until := max(s.dispatcher.absence.PausedUntil(), s.root.health.NextStart(slot, s.openCalls(), s.clock.Now))
	if end, quiet := s.policy.Quiet(slot, s.clock.Wall); quiet {
		until = max(until, s.clock.FromWall(end))
	}
	return until
}

// dispatchWake returns when a turn that is ready stops being held back, or is given up on.
func (s *State) dispatchWake() int64 {
	wake := int64(work.Never)
	if s.dispatcher.giveUpAt > s.clock.Now && !s.lanes.Empty() {
		wake = s.dispatcher.giveUpAt
	}
	for slot := range work.Slots {
		if s.lanes.Next(slot) == nil {
			continue
		}
		if until := s.heldUntil(slot); until > s.clock.Now {
			wake = min(wake, until)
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

	f := &flight{database: s.engine.database, turn: b, slot: b.Slot, turnID: turn.ID, refs: refs, first: first}
	f.health = s.root.health.Start(s.policy, b, s.clock.Now)
	b.Flags |= work.Attempted
	s.lanes.Fly(b, f.slot)
	s.recordCall(f)
	turn.Attempt = f.health.Attempt
	s.effects.Calls = append(s.effects.Calls, Call{ID: f.call, Turn: turn, TimeoutMS: s.policy.Lane(b.Lane).VisibilityMS})
	s.effects.Report.Dispatched++
}
