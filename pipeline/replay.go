package pipeline

import (
	"context"
	"errors"
	"iter"

	"github.com/tinyhumansai/tinyeventqueues/internal/eventjson"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner/lease"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/normalize"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

// Replayed is the result of a [Replay].
type Replayed struct {
	Events []ReplayedEvent // one for each input event, in input order
	Turns  []ReplayedTurn  // in order of delivery
}

// A ReplayedEvent is the fate of one event. Its Outcome is never nil.
type ReplayedEvent struct {
	event.Explanation
	ArrivedMS uint64 // the virtual time at which it was ingested
}

// A ReplayedTurn is one delivery.
type ReplayedTurn struct {
	ID     string
	Lane   event.Lane
	AtMS   uint64
	Events int
}

// A replay's clock follows received_at_ms up to the end of the year 9999, and
// gives up on work that is due after latestMS.
const (
	latestArrivalMS = 253_402_300_799_999
	latestMS        = 1 << 60
)

// Replay runs events through a pipeline in memory, until nothing is pending.
// Its clock is virtual: it follows ReceivedAtMS, and never goes back. Its host
// accepts every turn at once, and classifies nothing. An event that Ingest
// would refuse is dropped as an invalid envelope.
func Replay(ctx context.Context, cfg config.Config, events iter.Seq[event.Event]) (Replayed, error) {
	compiled, err := policy.New(cfg)
	if err != nil {
		return Replayed{}, err
	}
	store := memory.New()
	defer store.Close()
	held := lease.New(store, lease.Options{Instance: 1})
	r := &replay{engine: engine.New(held, compiled, engine.Options{Instance: 1}), wake: work.Never, pending: map[event.Ref]int{}}
	if _, err := held.Acquire(ctx, lease.Look, r.engine.Load); err != nil {
		return Replayed{}, err
	}
	for e := range events {
		e = normalize.Unwrap(e, cfg.Attention.Composio)
		if err := r.arrive(ctx, &e); err != nil {
			return Replayed{}, err
		}
	}
	if err := r.advance(ctx, latestMS); err != nil {
		return Replayed{}, err
	}
	if len(r.pending) > 0 {
		return Replayed{}, errors.New("with this configuration some events would wait for millions of years")
	}
	return r.Replayed, nil
}

type replay struct {
	Replayed
	engine    *engine.Engine
	now, wake int64
	pending   map[event.Ref]int // positions in Events
}

func (r *replay) arrive(ctx context.Context, e *event.Event) error {
	at := max(r.now, int64(min(e.ReceivedAtMS, latestArrivalMS)))
	if err := r.advance(ctx, at); err != nil {
		return err
	}
	r.now = at
	position := len(r.Events)
	r.Events = append(r.Events, ReplayedEvent{ArrivedMS: uint64(at)})
	size, err := eventjson.Check(e)
	if err != nil {
		invalid := event.IngestResult{Event: e.Ref(), Disposition: event.Dropped, Reason: event.ReasonInvalidEnvelope}
		r.Events[position].Explanation = engine.Refusal(invalid, at)
		return nil //nolint:nilerr // The event's outcome says so.
	}

	var results []event.IngestResult
	task := &engine.Task{Run: func(s *engine.State) (bool, error) {
		done, err := s.Ingest([]engine.Arrival{engine.Arrive(e, size)}, &results)
		if len(results) > 0 && results[0].Disposition == event.Accepted {
			r.pending[e.Ref()] = position
		} else if len(results) > 0 {
			r.Events[position].Explanation = engine.Refusal(results[0], at)
		}
		return done, err
	}}
	for !task.Done {
		if err := r.step(ctx, task); err != nil {
			return err
		}
	}
	return task.Err
}

// advance runs everything that is due up to a time.
func (r *replay) advance(ctx context.Context, until int64) error {
	for r.wake <= until {
		r.now = r.wake
		if err := r.step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *replay) step(ctx context.Context, tasks ...*engine.Task) error {
	effects, err := r.engine.Step(ctx, r.now, engine.Input{Tasks: tasks, Stages: true, Dispatch: true})
	if err != nil {
		return err
	}
	for i := range effects.Settled {
		s := &effects.Settled[i]
		r.Events[r.pending[s.Ref]].Explanation = s.Explanation()
		delete(r.pending, s.Ref)
	}
	for _, c := range effects.Calls {
		r.Turns = append(r.Turns, ReplayedTurn{ID: c.Turn.ID, Lane: c.Turn.Lane, AtMS: uint64(r.now), Events: len(c.Turn.Events)})
		r.engine.Answered(c.ID, engine.Reply{Answer: event.Answer{Status: event.StatusAccepted}})
	}
	switch {
	case effects.More || len(effects.Calls) > 0:
		r.wake = r.now
	case effects.WakeInMS == work.Never:
		r.wake = work.Never
	default:
		r.wake = r.now + effects.WakeInMS
	}
	return nil
}
