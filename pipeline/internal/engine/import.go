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
	before := s.root.counts.Accepted
	defer func() { progress.Events += int(s.root.counts.Accepted - before) }()
	for ; progress.outcome < len(in.Outcomes); progress.outcome++ {
		if !s.Room() {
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
	key := s.Seed.Key(o.Event)
	if s.Known(key) {
		return
	}
	at := s.Clock.Wall
	if o.AtMS != 0 && o.AtMS < uint64(at) {
		at = int64(o.AtMS)
	}
	lane, _ := laneNamed(o.Lane)
	outcome := ledger.Outcome{Disposition: o.Disposition, Reason: o.Reason, AtMS: uint64(at), TurnID: o.TurnID, Lane: lane}
	s.Ledger.Add(key, s.Ledger.Source(o.Event.Source), outcome.Storable(), s.Clock.Now-(s.Clock.Wall-at))
	s.root.counts.Accepted++
}

// importWork reports whether the step had room for all of w.
func (s *State) importWork(w ImportedWork) bool {
	if !s.Room() {
		return false
	}
	var b *work.Batch
	whole := true
	for _, a := range w.Events {
		if !w.indivisible() && !s.Room() {
			whole = false
			break
		}
		it := s.importEvent(a)
		switch {
		case it == nil:
		case w.Place == event.PlaceIngress && w.Dead == nil:
			s.ingress.Enter(it)
		case w.Place == event.PlaceBuffer:
			s.buffer(it, a.Event, s.Seed.Names(a.Event))
		case w.Place == event.PlaceDigest:
			it.Defer(event.ReasonNoise)
			s.Set.Append(s.digest.Batch(s.Clock.Now), it)
		default:
			if b == nil {
				names := s.Seed.Names(a.Event)
				b = s.Set.New(work.Turn, names.Conversation, names.Thread)
				b.Lane, _ = laneNamed(w.Lane)
			}
			s.Set.Append(b, it)
		}
	}
	if b != nil {
		s.importBatch(b, w)
	}
	return whole
}

// importEvent returns a new item that is in no batch, or nil if the event is known.
func (s *State) importEvent(a Arrival) *work.Item {
	key := s.Seed.Key(a.Event.Ref())
	if s.Known(key) {
		return nil
	}
	it := &work.Item{Key: key, Body: s.Bodies.Add(a.Event), Size: uint32(a.Size), At: s.Clock.Now}
	if s.Policy.Source(a.Event.Source).AckLater {
		it.Flags = work.Unacked
	}
	s.Set.Add(it)
	s.root.counts.Accepted++
	return it
}

// importBatch puts the new events of w on a cadence, on a lane or among the dead letters.
func (s *State) importBatch(b *work.Batch, w ImportedWork) {
	switch w.Place {
	case event.PlaceCadence:
		c := cmp.Or(s.Policy.Source(w.Events[0].Event.Source).Cadence, s.Policy.Lane(b.Lane).Cadence)
		if released := s.entries.Offer(s.Policy, c, b, false, false, s.Clock); released != nil {
			s.enqueue(released)
		}
		return
	case event.PlaceLane:
		s.importTurn(b, w)
	default:
		s.Set.Move(b, work.Ingress)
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
	s.dead.Add(b, reason, w.Dead.Reason)
}

// importTurn puts a turn at the back of its lane. The host may have seen it, so it
// counts as attempted, and nothing changes it or joins it.
func (s *State) importTurn(b *work.Batch, w ImportedWork) {
	if b.Lane == work.DigestLane {
		s.lanes.EnqueueAlone(b, work.DigestLane, 0)
	} else {
		b.Slot = b.Lane
		s.lanes.Restore(b)
	}
	if len(w.Context) > 0 {
		context := s.Set.New(work.Context, b.Conversation, b.Thread)
		for _, a := range w.Context {
			it := &work.Item{
				Key: s.Seed.Key(a.Event.Ref()), Body: s.Bodies.Add(a.Event), Size: uint32(a.Size), At: s.Clock.Now,
				Flags: work.Settled | work.Copy,
			}
			s.Set.Add(it)
			s.Set.Append(context, it)
		}
		s.Set.AddContext(b, context)
	}
	b.Flags |= work.Attempted
	if b.Len() == len(w.Events) {
		b.Extra().TurnID = w.TurnID
		s.ExtraBytes += b.ExtraBytes()
	}
}
