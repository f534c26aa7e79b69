package operator

import (
	"errors"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/backlog"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/budget"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/deadletter"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/dispatch"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/explain"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/learning"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/turns"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/ledger"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// An Inspector explains and lists events and turns. It changes nothing.
type Inspector struct {
	*backlog.Backlog
	Budget      *budget.Keeper
	DeadLetters *deadletter.Letters
	Dispatcher  *dispatch.Dispatcher
	Learner     *learning.Learner
	Turns       *turns.Builder
}

// Explain returns what is recorded about an event, pending or settled.
func (s *Inspector) Explain(ref event.Ref) (event.Explanation, error) {
	key := s.Seed.Key(ref)
	if it := s.Set.Find(key); it != nil && !it.Is(work.Settled) {
		b := s.Set.BatchOf(it)
		if b.Place == work.Dead {
			return s.DeadLetters.Explain(ref, it, b), nil
		}
		return s.explainPending(ref, it, b), nil
	}
	outcome, err := s.Ledger.Outcome(key)
	if !errors.Is(err, record.ErrDamaged) {
		s.Fail(err)
	}
	if outcome == nil {
		return event.Explanation{}, err
	}
	return (&explain.Settled{Ref: ref, Stored: *outcome}).Explanation(), nil
}

func (s *Inspector) explainPending(ref event.Ref, it *work.Item, b *work.Batch) event.Explanation {
	outcome := ledger.Outcome{
		Disposition: event.Accepted, Reason: event.ReasonIngested, AtMS: s.Clock.ToWall(it.At),
		History: it.History, Lane: b.Lane, Attempts: b.Peek().Attempts,
	}
	if deferred := it.Deferred(); len(deferred) > 0 {
		outcome.Disposition, outcome.Reason = event.Deferred, deferred[len(deferred)-1]
	}
	if b.Is(work.Attempted) {
		outcome.TurnID = s.Turns.ID(b)
	}
	x := (&explain.Settled{Ref: ref, Stored: outcome}).Explanation()
	if b.Place == work.Cadence || b.Place == work.Turn {
		x.Outcome.Lane = b.Lane.Name()
	}
	place, until := s.waiting(b)
	x.Waiting = &event.Waiting{Place: place}
	if until > s.Clock.Now {
		x.Waiting.UntilMS = s.Clock.ToWall(until)
	}
	x.Why = explain.Why(x)
	if b.Place == work.Turn {
		x.Agent, x.LastError = s.Dispatcher.Agent(), b.Peek().LastError
	}
	if x.Agent != nil {
		x.Why += " The agent is " + string(x.Agent.State) + ", and waiting for it spends no attempt."
	}
	return x
}

// waiting returns where a pending batch is, and when it is due to move on.
func (s *Inspector) waiting(b *work.Batch) (event.Place, int64) {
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
		if until := s.Budget.DigestWake(); until != work.Never {
			return event.PlaceDigest, until
		}
		return event.PlaceDigest, 0
	case b.Is(work.InFlight):
		return event.PlaceHost, 0
	}
	until := max(b.Due, s.Dispatcher.HeldUntil(b.Slot))
	return event.PlaceLane, until
}
