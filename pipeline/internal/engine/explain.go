package engine

import (
	"errors"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/ledger"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// Settled is an event that has ended.
type Settled struct {
	Ref        event.Ref // empty if its body cannot be read
	Fate       ledger.Outcome
	DeadLetter string
	Cause      string // of its death, in words that are safe to log
}

// Outcome returns the event's outcome.
func (s *Settled) Outcome() event.Outcome {
	f, v := &s.Fate, &s.Fate.History
	o := event.Outcome{
		Event: s.Ref, Disposition: f.Disposition, Reason: f.Reason, AtMS: f.AtMS, TurnID: f.TurnID,
		Repeats: uint32(v.Repeats()), Deferred: v.Deferred(), Rules: v.RuleNames(),
	}
	if f.TurnID != "" {
		o.Lane = f.Lane.Name()
	}
	if v.Score() >= 0 {
		o.Score = new(uint32(v.Score()))
	}
	return o
}

// Explanation returns the event's story.
func (s *Settled) Explanation() event.Explanation {
	v := &s.Fate.History
	x := event.Explanation{Outcome: new(s.Outcome()), Class: v.Class(), Attempts: s.Fate.Attempts, DeadLetter: s.DeadLetter}
	if v.Score() >= 0 {
		x.Terms = new(v.Terms())
	}
	x.Why = why(x)
	return x
}

// Refusal explains the result of an event that was not accepted.
func Refusal(result event.IngestResult, atMS int64) event.Explanation {
	outcome := ledger.Outcome{Disposition: result.Disposition, Reason: result.Reason, AtMS: uint64(atMS)}
	return (&Settled{Ref: result.Event, Fate: outcome}).Explanation()
}

// Explain tells the story of an event, pending or settled.
func (s *State) Explain(ref event.Ref) (event.Explanation, error) {
	key := s.root.seed.Key(ref)
	if it := s.set.Find(key); it != nil && !it.Is(work.Settled) {
		b := s.set.BatchOf(it)
		if b.Place == work.Dead {
			x := (&Settled{Ref: ref, Fate: deadOutcome(b, it), DeadLetter: s.deadID(b)}).Explanation()
			x.LastError = b.Peek().LastError
			return x, nil
		}
		return s.explainPending(ref, it, b), nil
	}
	outcome, err := s.ledger.Outcome(key)
	if err != nil && !errors.Is(err, record.ErrDamaged) {
		s.err = err
	}
	if outcome == nil {
		return event.Explanation{}, err
	}
	return (&Settled{Ref: ref, Fate: *outcome}).Explanation(), nil
}

func (s *State) explainPending(ref event.Ref, it *work.Item, b *work.Batch) event.Explanation {
	outcome := ledger.Outcome{
		Disposition: event.Accepted, Reason: event.ReasonIngested, AtMS: s.clock.ToWall(it.At),
		History: it.History, Lane: b.Lane, Attempts: b.Peek().Attempts,
	}
	if deferred := it.Deferred(); len(deferred) > 0 {
		outcome.Disposition, outcome.Reason = event.Deferred, deferred[len(deferred)-1]
	}
	if b.Is(work.Attempted) {
		outcome.TurnID = s.turnIDOf(b)
	}
	x := (&Settled{Ref: ref, Fate: outcome}).Explanation()
	if b.Place == work.Cadence || b.Place == work.Turn {
		x.Outcome.Lane = b.Lane.Name()
	}
	place, until := s.waiting(b)
	if x.Waiting = (&event.Waiting{Place: place}); until > s.clock.Now {
		x.Waiting.UntilMS = s.clock.ToWall(until)
	}
	x.Why = why(x)
	if b.Place == work.Turn {
		x.Agent, x.LastError = s.agent(), b.Peek().LastError
	}
	if x.Agent != nil {
		x.Why += " The agent is " + string(x.Agent.State) + ", and waiting for it spends no attempt."
	}
	return x
}

// waiting returns where a pending batch is, and when it is due to move on.
func (s *State) waiting(b *work.Batch) (event.Place, int64) {
	switch {
	case b.Place == work.Ingress:
		return event.PlaceIngress, 0
	case b.Place == work.Buffer:
		return event.PlaceBuffer, b.Due
	case b.Place == work.Classify:
		return event.PlaceClassify, 0
	case b.Place == work.Cadence:
		return event.PlaceCadence, b.Due
	case b.Place == work.Digest:
		return event.PlaceDigest, s.digest.Wake(s.policy, s.clock)
	case b.Is(work.InFlight):
		return event.PlaceHost, 0
	}
	until := max(b.Due, s.heldUntil(b.Slot))
	return event.PlaceLane, until
}
