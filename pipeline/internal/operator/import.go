package operator

import (
	"cmp"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/backlog"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/cadence"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/deadletter"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/digest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ingress"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/lanes"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/ledger"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// An Importer puts the work that another queue has left in the places where it was.
type Importer struct {
	*backlog.Backlog
	Counts      *ingress.Counts
	Ingress     *ingress.Queue
	Cadences    *cadence.Entries
	Digest      *digest.Digest
	Lanes       *lanes.Lanes
	DeadLetters *deadletter.Letters

	// Buffer puts an item in its sender's buffer, and Enqueue makes a turn of a batch.
	Buffer  func(*work.Item, *event.Event, work.Names)
	Enqueue func(*work.Batch)
}

// ImportProgress is how far an import has got.
type ImportProgress struct {
	Events int // that were new

	outcome, work int // the next positions in the import
}

// Import stores what another queue has left, as far as the step has room. Events
// that are known are skipped, which makes it safe to repeat.
func (s *Importer) Import(in Import, progress *ImportProgress) (done bool) {
	before := s.Counts.Accepted
	defer func() { progress.Events += int(s.Counts.Accepted - before) }()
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
func (s *Importer) importOutcome(o event.Outcome) {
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
	s.Counts.Accepted++
}

// importWork reports whether the step had room for all of w.
func (s *Importer) importWork(w ImportedWork) bool {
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
			s.Ingress.Enter(it)
		case w.Place == event.PlaceBuffer:
			s.Buffer(it, a.Event, s.Seed.Names(a.Event))
		case w.Place == event.PlaceDigest:
			it.Defer(event.ReasonNoise)
			s.Set.Append(s.Digest.Batch(s.Clock.Now), it)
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
func (s *Importer) importEvent(a ingress.Arrival) *work.Item {
	key := s.Seed.Key(a.Event.Ref())
	if s.Known(key) {
		return nil
	}
	it := &work.Item{Key: key, Body: s.Bodies.Add(a.Event), Size: uint32(a.Size), At: s.Clock.Now}
	if s.Policy.Source(a.Event.Source).AckLater {
		it.Flags = work.Unacked
	}
	s.Set.Add(it)
	s.Counts.Accepted++
	return it
}

// importBatch puts the new events of w on a cadence, on a lane or among the dead letters.
func (s *Importer) importBatch(b *work.Batch, w ImportedWork) {
	switch w.Place {
	case event.PlaceCadence:
		c := cmp.Or(s.Policy.Source(w.Events[0].Event.Source).Cadence, s.Policy.Lane(b.Lane).Cadence)
		if released := s.Cadences.Offer(s.Policy, c, b, false, false, s.Clock); released != nil {
			s.Enqueue(released)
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
		s.Lanes.Remove(b)
		if w.Dead.Reason != "max attempts exceeded" {
			reason = event.ReasonHostRejected
		}
	}
	b.Extra().Attempts = w.Dead.Attempt
	s.DeadLetters.Add(b, reason, w.Dead.Reason)
}

// importTurn puts a turn at the back of its lane. The host may have seen it, so it
// counts as attempted, and nothing changes it or joins it.
func (s *Importer) importTurn(b *work.Batch, w ImportedWork) {
	if b.Lane == work.DigestLane {
		s.Lanes.EnqueueAlone(b, work.DigestLane, 0)
	} else {
		b.Slot = b.Lane
		s.Lanes.Restore(b)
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
