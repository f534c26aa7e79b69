package dispatch

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A turn that was with the host when the process died spends no attempt, so crashes
// are counted apart. After a few, such turns go one at a time, so that the one that
// kills the host does not get the others blamed. maxCrashes is far more than
// the restarts that could all fall within one turn's delivery by chance.
const (
	suspectCrashes = 2
	maxCrashes     = 10
	suspectWaitMS  = 1000
)

// dispatchBytes is each lane's share of a step. A step that starts a few hundred calls
// is short enough for a person's message to get in soon, however deep the backlog.
const dispatchBytes = 32 << 10

// slotsByUrgency is the order in which turns get the calls that the host has room for.
var slotsByUrgency = []work.Lane{work.Interrupts, work.Interactive, work.Actionable, work.RedrivenSlot, work.Background, work.DigestLane}

// A Mode says which calls [Dispatcher.Start] may start.
type Mode struct {
	UrgentOnly   bool // only interrupts, and those of the interactive lane
	EvenIfAbsent bool // without waiting out the pause for a host that calls have failed to reach
	Prefetch     bool // also more than a lane has slots for, if the host is quick
}

// Start starts the calls that the lanes and the host have room for, the most urgent first.
func (s *Dispatcher) Start(mode Mode) {
	now := s.Clock.Now
	s.health.Tick(now, max(giveUpEveryMS, 2*s.options.RetryMaxMS))
	s.absence.Tick(now)
	s.giveUp()
	s.lanes.Promote(now)
	s.releaseSequels()
	slots := slotsByUrgency
	if mode.UrgentOnly {
		slots = slots[:2]
	}
	s.crossCheck()
	for _, slot := range slots {
		s.tryArrivals(slot)
		if s.lanes.Next(slot) == nil {
			continue
		}
		s.Within(dispatchBytes, func() bool {
			b := s.lanes.Next(slot)
			if b == nil || !s.hasRoom(slot) && (!mode.Prefetch || !s.mayPrefetch(b)) {
				return false
			}
			if s.health.NextStart(slot, s.openCalls(), now) > now || now < s.absence.PausedUntil() && !mode.EvenIfAbsent {
				return false
			}
			s.start(b)
			return true
		})
	}
}

// hasRoom reports whether a slot's concurrency and quiet hours allow another call.
func (s *Dispatcher) hasRoom(slot work.Lane) bool {
	if _, quiet := s.Policy.Quiet(slot, s.Clock.Wall); quiet {
		return false
	}
	limit := s.Policy.Lane(slot).Concurrency
	if slot != work.Interactive && slot != work.RedrivenSlot {
		return s.lanes.Running(slot) < limit
	}
	// Redriven turns share the interactive lane's calls, but leave one for a person.
	redriven := s.lanes.Running(work.RedrivenSlot)
	return s.lanes.Running(work.Interactive)+redriven < limit && (slot == work.Interactive || redriven < max(1, limit-1))
}

// openCalls counts the calls in flight, but for interrupts, which even a busy host takes.
func (s *Dispatcher) openCalls() (open int) {
	for _, slot := range slotsByUrgency[1:] {
		open += s.lanes.Running(slot)
	}
	return open
}

// HeldUntil returns the time until which the host's state or quiet hours hold a slot back.
func (s *Dispatcher) HeldUntil(slot work.Lane) int64 {
	until := max(s.absence.PausedUntil(), s.health.NextStart(slot, s.openCalls(), s.Clock.Now))
	if end, quiet := s.Policy.Quiet(slot, s.Clock.Wall); quiet {
		until = max(until, s.Clock.FromWall(end))
	}
	return until
}

// Wake returns when a turn that is ready stops being held back, or is given up on.
func (s *Dispatcher) Wake() int64 {
	wake := int64(work.Never)
	if s.giveUpAt > s.Clock.Now && !s.lanes.Empty() {
		wake = s.giveUpAt
	}
	for slot := range work.Slots {
		if s.lanes.Next(slot) == nil {
			continue
		}
		if until := s.HeldUntil(slot); until > s.Clock.Now {
			wake = min(wake, until)
		}
	}
	return wake
}

// start sends a turn to the host. One that cannot go is delayed or made a dead letter.
func (s *Dispatcher) start(b *work.Batch) {
	if s.delayBehindProbe(b) || s.delayBehindWarning(b) || s.erasedWhole(b) {
		return
	}
	crashes := b.Peek().Crashes
	if crashes >= maxCrashes {
		s.lanes.Remove(b)
		s.dead.Add(b, event.ReasonMaxAttempts, "the process died during each of its deliveries")
		return
	}
	if crashes >= suspectCrashes && s.suspect != nil {
		s.lanes.Delay(b, s.Clock.Now+suspectWaitMS)
		return
	}
	first := !b.Is(work.Attempted)
	if first {
		b = s.turns.Fit(b)
		if b == nil {
			return
		}
	}
	turn, refs, whole := s.turns.Build(b)
	if !whole {
		s.lanes.Remove(b)
		s.Set.Mark(b, work.Unreadable)
		s.dead.Add(b, event.ReasonMaxAttempts, "unreadable pending turn")
		return
	}
	// The events that the summary has no room for follow in a further turn.
	if shown := s.turns.Summarize(b, &turn); first && shown < b.Len() {
		s.start(s.lanes.Cut(b, shown))
		return
	}
	if first && !s.budget.Charge(b, &turn) {
		return
	}
	if crashes >= suspectCrashes {
		s.suspect = b
	}

	d := &delivery{database: s.options.Database, turn: b, slot: b.Slot, turnID: turn.ID, refs: refs, first: first, startedAt: s.Clock.Now}
	d.health = s.health.Start(s.Policy, b, s.lanes.Behind(b), s.Clock.Now)
	b.Flags |= work.Attempted
	concurrency := s.slotsToWaitFor(d.slot)
	d.health.Prefetched = concurrency > 0
	s.lanes.BeginCall(b, d.slot)
	s.recordCall(d)
	turn.Attempt = d.health.Attempt
	s.Calls = append(s.Calls, Call{ID: d.call, Turn: turn, Slot: d.slot, TimeoutMS: s.Policy.Lane(b.Lane).VisibilityMS, Concurrency: concurrency})
	s.Report.Dispatched++
}
