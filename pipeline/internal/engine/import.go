package engine

import (
	"cmp"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/ledger"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// ImportProgress is how far an import has got.
type ImportProgress struct {
	Events int // that were new

	outcome, work int // the next positions in the import
}

// Import stores what another queue has left, as far as the step has room. Events
// that are known are skipped, which makes it safe to repeat.
func (s *State) Import(in Import, progress *ImportProgress) (done bool) {
	before := s.root.accepted
	defer func() { progress.Events += int(s.root.accepted - before) }()
	for ; progress.outcome < len(in.Outcomes); progress.outcome++ {
		if !s.room() {
			return false
		}
		s.importOutcome(in.Outcomes[progress.outcome])
	}
	for ; progress.work < len(in.Work); progress.work++ {
		if !s.importWork(in.Work[progress.work]) {
			return false
		}
	}
	return true
}

// importOutcome dates the outcome back, so that it expires when it would have.
func (s *State) importOutcome(o event.Outcome) {
	key := s.root.seed.Key(o.Event)
	if s.known(key) {
		return
	}
	at := s.clock.Wall
	if o.AtMS != 0 && o.AtMS < uint64(at) {
		at = int64(o.AtMS)
	}
	lane, _ := laneNamed(o.Lane)
	outcome := ledger.Outcome{Disposition: o.Disposition, Reason: o.Reason, AtMS: uint64(at), TurnID: o.TurnID, Lane: lane}
	s.ledger.Add(key, s.ledger.Source(o.Event.Source), outcome.Storable(), s.clock.Now-(s.clock.Wall-at))
	s.root.accepted++
}

// importWork reports whether the step had room for all of w.
func (s *State) importWork(w ImportedWork) bool {
	if !s.room() {
		return false
	}
	var b *work.Batch
	whole := true
	for _, a := range w.Events {
		if !w.indivisible() && !s.room() {
			whole = false
			break
		}
		it := s.importEvent(a)
		switch {
		case it == nil:
		case w.Place == event.PlaceIngress && w.Dead == nil:
			s.enterIngress(it)
		case w.Place == event.PlaceBuffer:
			s.buffer(it, a.Event, s.root.seed.Names(a.Event))
		case w.Place == event.PlaceDigest:
			it.Defer(event.ReasonNoise)
			s.set.Append(s.digest.Batch(s.clock.Now), it)
		default:
			if b == nil {
				names := s.root.seed.Names(a.Event)
				b = s.set.New(work.Turn, names.Conversation, names.Thread)
				b.Lane, _ = laneNamed(w.Lane)
			}
			s.set.Append(b, it)
		}
	}
	if b != nil {
		s.importBatch(b, w)
	}
	return whole
}

// importEvent returns a new item that is in no batch, or nil if the event is known.
func (s *State) importEvent(a Arrival) *work.Item {
	key := s.root.seed.Key(a.Event.Ref())
	if s.known(key) {
		return nil
	}
	it := &work.Item{Key: key, Body: s.bodies.Add(a.Event), Size: uint32(a.Size), At: s.clock.Now}
	if s.policy.Source(a.Event.Source).AckLater {
		it.Flags = work.Unacked
	}
	s.set.Add(it)
	s.root.accepted++
	return it
}

// importBatch puts the new events of w on a cadence, on a lane or among the dead letters.
func (s *State) importBatch(b *work.Batch, w ImportedWork) {
	switch w.Place {
	case event.PlaceCadence:
		c := cmp.Or(s.policy.Source(w.Events[0].Event.Source).Cadence, s.policy.Lane(b.Lane).Cadence)
		if released := s.entries.Offer(s.policy, c, b, false, false, s.clock); released != nil {
			s.enqueue(released)
		}
		return
	case event.PlaceLane:
		s.importTurn(b, w)
	default:
		s.set.Move(b, work.Ingress)
	}
	if w.Dead == nil {
		return
	}
	reason := event.ReasonMaxAttempts
	if w.Place == event.PlaceLane {
		s.lanes.Remove(b)
		if w.Dead.Reason != "max attempts exceeded" {
			reason = event.ReasonHostRejected
		}
	}
	b.Extra().Attempts = w.Dead.Attempt
	s.bury(b, reason, w.Dead.Reason)
}

// importTurn puts a turn at the back of its lane. The host may have seen it, so it
// counts as attempted, and nothing changes it or joins it.
func (s *State) importTurn(b *work.Batch, w ImportedWork) {
	if b.Lane == work.DigestLane {
		s.lanes.Alone(b, work.DigestLane, 0)
	} else {
		b.Slot = b.Lane
		s.lanes.Restore(b)
	}
	if len(w.Context) > 0 {
		context := s.set.New(work.Context, b.Conversation, b.Thread)
		for _, a := range w.Context {
			it := &work.Item{
				Key: s.root.seed.Key(a.Event.Ref()), Body: s.bodies.Add(a.Event), Size: uint32(a.Size), At: s.clock.Now,
				Flags: work.Settled | work.Copy,
			}
			s.set.Add(it)
			s.set.Append(context, it)
		}
		s.set.AddContext(b, context)
	}
	b.Flags |= work.Attempted
	if b.Len() == len(w.Events) {
		b.Extra().TurnID = w.TurnID
		s.extraBytes += b.ExtraBytes()
	}
}
