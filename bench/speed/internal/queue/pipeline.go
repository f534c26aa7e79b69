package queue

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync/atomic"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage/sqlite"
)

// Ours is the pipeline on SQLite, through its Go API.
func Ours() System { return System{byConcurrency(wideLanes, openQueue)} }

// Shipped is [Ours] with the concurrency that its lanes are shipped with.
func Shipped() System {
	return System{byConcurrency([]uint32{config.Default().Pipeline.Lanes.Actionable.Concurrency}, openQueue)}
}

func openQueue(ctx context.Context, dir string, c config.Config, handle Handler) (Queue, error) {
	return OpenPipeline(ctx, dir, c, handle)
}

// A Pipeline is a [Queue] whose host can also go away.
type Pipeline struct {
	// Absent makes every delivery find no host.
	Absent atomic.Bool

	pipeline *pipeline.Pipeline
	store    *sqlite.Store
	opening  event.Stats
	turns    turnCounter
	settled  *counter
}

// OpenPipeline returns once the store in dir, which may be new, has been loaded.
func OpenPipeline(ctx context.Context, dir string, c config.Config, handle Handler) (*Pipeline, error) {
	store, err := sqlite.Open(ctx, storeURL(dir))
	if err != nil {
		return nil, err
	}
	q := &Pipeline{store: store, turns: turnCounter{handle: handle}, settled: newCounter()}
	options := pipeline.Options{Config: &c, Host: pipeline.HostFunc(q.deliver), OnOutcome: q.outcome}
	q.pipeline, err = pipeline.Open(ctx, store, options)
	if err != nil {
		return nil, errors.Join(err, store.Close())
	}
	q.opening, err = q.Stats(ctx)
	if err != nil {
		return nil, errors.Join(err, q.Close())
	}
	return q, nil
}

func storeURL(dir string) string { return "sqlite:" + filepath.Join(dir, "store.db") }

func (q *Pipeline) deliver(_ context.Context, turn event.Turn) (event.Answer, error) {
	if q.Absent.Load() {
		return event.Answer{}, pipeline.ErrNoHost
	}
	q.turns.take(&turn)
	return event.Answer{Status: event.StatusAccepted}, nil
}

// outcome hears of an event once its end is durable.
func (q *Pipeline) outcome(o event.Outcome) {
	if o.Disposition != event.Delivered || len(o.Deferred) > 0 {
		q.settled.fail(fmt.Errorf("event %s ended as %s (%s), deferred for %v, by the rules %v", o.Event.ID, o.Disposition, o.Reason, o.Deferred, o.Rules))
	}
	q.settled.add(1)
}

// Enqueue implements [Queue].
func (q *Pipeline) Enqueue(ctx context.Context, events []event.Event) error {
	results, err := q.pipeline.Ingest(ctx, events...)
	if err != nil {
		return err
	}
	return checkAccepted(results, len(events))
}

// Await implements [Queue]. It fails if any event was spilled or put off.
func (q *Pipeline) Await(ctx context.Context, n int) error { return q.settled.await(ctx, n) }

// Check implements [Queue].
func (q *Pipeline) Check(ctx context.Context, n int) error {
	stats, err := q.Stats(ctx)
	if err != nil {
		return err
	}
	return q.turns.check(q.opening, stats, n)
}

// Retry ends the pause that follows an absent host, which can last seconds.
func (q *Pipeline) Retry(ctx context.Context) error {
	_, err := q.pipeline.Drain(ctx)
	return err
}

// Stats returns the pipeline's own counts.
func (q *Pipeline) Stats(ctx context.Context) (event.Stats, error) { return q.pipeline.Stats(ctx) }

// Feedback labels events that have passed through.
func (q *Pipeline) Feedback(ctx context.Context, labels ...event.Feedback) (event.FeedbackResult, error) {
	return q.pipeline.Feedback(ctx, labels...)
}

// Explain says what became of an event.
func (q *Pipeline) Explain(ctx context.Context, ref event.Ref) (event.Explanation, error) {
	return q.pipeline.Explain(ctx, ref)
}

// Close implements [Queue].
func (q *Pipeline) Close() error {
	return errors.Join(q.pipeline.Close(context.Background()), q.store.Close())
}
