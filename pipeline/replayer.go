package pipeline

import (
	"context"
	"errors"

	"github.com/tinyhumansai/tinyeventqueues/internal/eventjson"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner/lease"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/explain"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ingress"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/normalize"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

// A replay's clock follows received_at_ms up to the end of the year 9999, and
// gives up on work that is due after latestMS.
const (
	latestArrivalMS = 253_402_300_799_999
	latestMS        = 1 << 60
)

// ReplayOptions say who hears of a [Replayer]'s results. Either function may be nil.
// An error from one ends the replay, and neither may call the replayer.
type ReplayOptions struct {
	// OnEvent is called once for each event, when it has its outcome. That is not in
	// input order, so index gives the event's position in the input, from 0.
	OnEvent func(index int, e ReplayedEvent) error

	// OnTurn is called with each whole turn, as a host would get it, in order of
	// delivery. The time is the virtual clock's.
	OnTurn func(atMS uint64, turn event.Turn) error
}

// A Replayer is [Replay] for input of any length. It takes events one at a time and
// hands on each result as it comes, so it holds only what a live pipeline would.
//
// It needs no closing, and is not safe for concurrent use. Do not use it again after
// it has returned an error.
type Replayer struct {
	options   ReplayOptions
	mapping   []config.Mapping
	engine    *engine.Engine
	now, wake int64
	added     int
	pending   map[event.Ref]replayArrival
}

type replayArrival struct {
	index int
	atMS  int64
}

// NewReplayer returns a replayer with an empty store in memory.
func NewReplayer(cfg config.Config, options ReplayOptions) (*Replayer, error) {
	compiled, err := policy.New(cfg)
	if err != nil {
		return nil, err
	}
	held := lease.New(memory.New(), lease.Options{Instance: 1})
	e := engine.New(held, compiled, engine.Options{Instance: 1})
	if _, err := held.Acquire(context.Background(), lease.Look, e.Load); err != nil {
		return nil, err
	}
	return &Replayer{
		options: options, mapping: cfg.Clone().Attention.Composio, engine: e, wake: work.Never, pending: map[event.Ref]replayArrival{},
	}, nil
}

// Add runs the clock up to the event's time of receipt, and ingests it.
func (r *Replayer) Add(ctx context.Context, e event.Event) error {
	arrival := replayArrival{index: r.added, atMS: max(r.now, int64(min(e.ReceivedAtMS, latestArrivalMS)))}
	r.added++
	if err := r.advance(ctx, arrival.atMS); err != nil {
		return err
	}
	r.now = arrival.atMS
	e = normalize.Unwrap(e, r.mapping)
	size, err := eventjson.Check(&e)
	if err != nil {
		invalid := event.IngestResult{Event: e.Ref(), Disposition: event.Dropped, Reason: event.ReasonInvalidEnvelope}
		return r.report(arrival, explain.Refusal(invalid, arrival.atMS))
	}

	var results []event.IngestResult
	task := &engine.Task{Run: func(s *engine.State) (bool, error) {
		done, err := s.Ingest([]engine.Arrival{ingress.Arrive(&e, size)}, &results)
		// This same step may settle the event, so it has to be known as pending by then.
		if len(results) > 0 && results[0].Disposition == event.Accepted {
			r.pending[e.Ref()] = arrival
		}
		return done, err
	}}
	for !task.Done {
		if err := r.step(ctx, task); err != nil {
			return err
		}
	}
	if task.Err != nil || results[0].Disposition == event.Accepted {
		return task.Err
	}
	return r.report(arrival, explain.Refusal(results[0], arrival.atMS))
}

// Finish runs the clock until every event that was added has its outcome.
func (r *Replayer) Finish(ctx context.Context) error {
	if err := r.advance(ctx, latestMS); err != nil {
		return err
	}
	if len(r.pending) > 0 {
		return errors.New("with this configuration some events would wait for millions of years")
	}
	return nil
}

// advance runs everything that is due up to a time.
func (r *Replayer) advance(ctx context.Context, until int64) error {
	for r.wake <= until {
		r.now = r.wake
		if err := r.step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *Replayer) step(ctx context.Context, tasks ...*engine.Task) error {
	effects, err := r.engine.Step(ctx, r.now, engine.Input{Tasks: tasks, Stages: true, Dispatch: true})
	if err != nil {
		return err
	}
	for i := range effects.Settled {
		settled := &effects.Settled[i]
		arrival := r.pending[settled.Ref]
		delete(r.pending, settled.Ref)
		if err := r.report(arrival, settled.Explanation()); err != nil {
			return err
		}
	}
	for _, call := range effects.Calls {
		if r.options.OnTurn != nil {
			if err := r.options.OnTurn(uint64(r.now), call.Turn); err != nil {
				return err
			}
		}
		r.engine.Answered(call.ID, engine.Reply{Answer: event.Answer{Status: event.StatusAccepted}})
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

func (r *Replayer) report(arrival replayArrival, x event.Explanation) error {
	if r.options.OnEvent == nil {
		return nil
	}
	return r.options.OnEvent(arrival.index, ReplayedEvent{Explanation: x, ArrivedMS: uint64(arrival.atMS)})
}
