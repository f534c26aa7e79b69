// Package replay runs the engine over recorded events, on a virtual clock and a store in
// memory. It is to a replay what package owner is to a live pipeline: the loop that
// steps the engine. Its host accepts every turn at once.
package replay

import (
	"context"
	"errors"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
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

// Options are the public pipeline.ReplayOptions, which documents them.
type Options struct {
	OnEvent func(index int, x event.Explanation, arrivedMS uint64) error
	OnTurn  func(atMS uint64, turn event.Turn) error
}

// A Loop is one replay in progress. It is not safe for concurrent use.
type Loop struct {
	options Options
	mapping []config.Mapping
	engine  *engine.Engine
	now     int64                 // the virtual clock
	wake    int64                 // when the engine next has work to do
	added   int                   // how many events have been added
	pending map[event.Ref]arrival // the accepted events that have no outcome yet
}

// An arrival is an event's position in the input, and the time at which it was ingested.
type arrival struct {
	index int
	atMS  int64
}

// New returns a loop with an empty store in memory.
func New(cfg config.Config, options Options) (*Loop, error) {
	compiled, err := policy.New(cfg)
	if err != nil {
		return nil, err
	}
	ownerLease := lease.New(memory.New(), lease.Options{Instance: 1})
	e := engine.New(ownerLease, compiled, engine.Options{Instance: 1})
	if _, err := ownerLease.Acquire(context.Background(), lease.Look, e.Load); err != nil {
		return nil, err
	}
	return &Loop{
		options: options, mapping: cfg.Clone().Attention.Composio, engine: e, wake: work.Never, pending: map[event.Ref]arrival{},
	}, nil
}

// Add runs the clock up to the event's time of receipt, and ingests it.
func (l *Loop) Add(ctx context.Context, e event.Event) error {
	if err := l.advanceTo(ctx, e.ReceivedAtMS); err != nil {
		return err
	}
	a := arrival{index: l.added, atMS: l.now}
	l.added++
	e = normalize.Unwrap(e, l.mapping)
	size, err := eventjson.Check(&e)
	if err != nil {
		invalid := event.IngestResult{Event: e.Ref(), Disposition: event.Dropped, Reason: event.ReasonInvalidEnvelope}
		return l.report(a, explain.Refusal(invalid, a.atMS))
	}

	var results []event.IngestResult
	task := &engine.Task{Run: func(s *engine.State) (bool, error) {
		done, err := s.Ingest([]engine.Arrival{ingress.Arrive(&e, size)}, &results)
		// This same step may settle the event, so it has to be known as pending by then.
		if len(results) > 0 && results[0].Disposition == event.Accepted {
			l.pending[results[0].Event] = a
		}
		return done, err
	}}
	if err := l.complete(ctx, task); err != nil {
		return err
	}
	if task.Err != nil || results[0].Disposition == event.Accepted {
		return task.Err
	}
	return l.report(a, explain.Refusal(results[0], a.atMS))
}

// Feedback runs the clock up to atMS and gives a label. It reports whether the event was known.
func (l *Loop) Feedback(ctx context.Context, atMS uint64, label event.Feedback) (known bool, err error) {
	if err := l.advanceTo(ctx, atMS); err != nil {
		return false, err
	}
	var result event.FeedbackResult
	task := &engine.Task{Run: func(s *engine.State) (bool, error) { return s.Teacher.Feedback([]event.Feedback{label}, &result), nil }}
	if err := l.complete(ctx, task); err != nil {
		return false, err
	}
	return len(result.Unknown) == 0, nil
}

// Finish runs the clock until every event that was added has its outcome.
func (l *Loop) Finish(ctx context.Context) error {
	if err := l.runDue(ctx, latestMS); err != nil {
		return err
	}
	if len(l.pending) > 0 {
		return errors.New("with this configuration some events would wait for millions of years")
	}
	return nil
}

// advanceTo moves the clock to a time in the input, unless it is past that already.
func (l *Loop) advanceTo(ctx context.Context, atMS uint64) error {
	at := max(l.now, int64(min(atMS, latestArrivalMS)))
	err := l.runDue(ctx, at)
	l.now = at
	return err
}

// complete steps the engine until a task is done.
func (l *Loop) complete(ctx context.Context, task *engine.Task) error {
	for !task.Done {
		if err := l.step(ctx, task); err != nil {
			return err
		}
	}
	return nil
}

// runDue runs everything that is due up to a time.
func (l *Loop) runDue(ctx context.Context, until int64) error {
	for l.wake <= until {
		l.now = l.wake
		if err := l.step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// step steps the engine once, reports what came of it, and accepts every turn.
func (l *Loop) step(ctx context.Context, tasks ...*engine.Task) error {
	effects, err := l.engine.Step(ctx, l.now, engine.Input{Tasks: tasks, Stages: true, Dispatch: true})
	if err != nil {
		return err
	}
	for i := range effects.Settled {
		settled := &effects.Settled[i]
		a := l.pending[settled.Ref]
		delete(l.pending, settled.Ref)
		if err := l.report(a, settled.Explanation()); err != nil {
			return err
		}
	}
	for _, call := range effects.Calls {
		if l.options.OnTurn != nil {
			if err := l.options.OnTurn(uint64(l.now), call.Turn); err != nil {
				return err
			}
		}
		l.engine.Answered(call.ID, engine.Reply{Answer: event.Answer{Status: event.StatusAccepted}})
	}
	switch {
	case effects.More || len(effects.Calls) > 0:
		l.wake = l.now
	case effects.WakeInMS == work.Never:
		l.wake = work.Never
	default:
		l.wake = l.now + effects.WakeInMS
	}
	return nil
}

func (l *Loop) report(a arrival, x event.Explanation) error {
	if l.options.OnEvent == nil {
		return nil
	}
	return l.options.OnEvent(a.index, x, uint64(a.atMS))
}
