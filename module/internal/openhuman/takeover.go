// Package openhuman holds what is particular to OpenHuman as a host.
//
// [WithSummaryFirst] shapes a turn for the little that its model sees of one.
//
// A [Takeover] moves the work of upstream's module, which this one replaces, out of
// the host's storage and into the pipeline. One rule makes that safe against a crash
// at any point: commit to the pipeline, which skips the events that it knows, and
// only then remove upstream's record.
package openhuman

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/host"
)

// An unfinished take-over is tried again less and less often. Upstream's messages
// can be out of reach for a quarter of an hour, while they wait for a retry.
const (
	minRetryWait = time.Second
	maxRetryWait = time.Minute
)

// A Takeover imports upstream's work from each database that its pipeline binds.
type Takeover struct {
	store    *host.Store
	config   config.Pipeline
	log      *slog.Logger
	pipeline *pipeline.Pipeline // set by Start

	binding atomic.Pointer[binding]
	rebound chan struct{}
	life    context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
}

// A binding is the time for which the pipeline is on one database. Its context ends
// before the pipeline takes a step on another, so a call made with that context can
// never reach another user's data.
type binding struct {
	database string // empty until the pipeline has bound one
	ctx      context.Context
	end      context.CancelFunc
	// outcomesImported is set once the pipeline knows every event that upstream finished.
	outcomesImported atomic.Bool
}

// NewTakeover prepares a take-over from the queues that cfg names. Open the pipeline
// on [Takeover.Store], and then call [Takeover.Start].
func NewTakeover(store *host.Store, cfg config.Pipeline, log *slog.Logger) *Takeover {
	t := &Takeover{store: store, config: cfg, log: log, rebound: make(chan struct{}, 1)}
	t.life, t.stop = context.WithCancel(context.Background())
	t.binding.Store(t.newBinding(""))
	return t
}

func (t *Takeover) newBinding(database string) *binding {
	ctx, end := context.WithCancel(t.life)
	return &binding{database: database, ctx: ctx, end: end}
}

// Store returns the host's store, made to tell t which database it binds.
func (t *Takeover) Store() storage.Store { return watchedStore{t.store, t} }

type watchedStore struct {
	*host.Store
	takeover *Takeover
}

func (w watchedStore) Bind(ctx context.Context) (string, error) {
	database, err := w.Store.Bind(ctx)
	if t := w.takeover; err == nil && database != t.binding.Load().database {
		t.binding.Swap(t.newBinding(database)).end()
		select {
		case t.rebound <- struct{}{}:
		default:
		}
	}
	return database, err
}

// Start begins to import into p, in the background.
func (t *Takeover) Start(p *pipeline.Pipeline) {
	t.pipeline = p
	t.running.Go(func() {
		for {
			select {
			case <-t.rebound:
				t.takeOver(t.binding.Load())
			case <-t.life.Done():
				return
			}
		}
	})
}

// Stop ends the import wherever it is. Close the pipeline first.
func (t *Takeover) Stop() {
	t.stop()
	t.running.Wait()
}

// takeOver runs until the database has nothing left to import, or is switched.
func (t *Takeover) takeOver(b *binding) {
	m := &migration{Takeover: t, bound: b, unreadable: map[string]bool{}}
	warned := false
	for wait := minRetryWait; ; wait = min(2*wait, maxRetryWait) {
		err := m.run(b.ctx)
		switch {
		case err == nil:
			m.report()
			return
		case b.ctx.Err() != nil, errors.Is(err, pipeline.ErrClosed):
			return
		case !warned && !errors.Is(err, errOutOfReach):
			t.log.Warn("cannot take over upstream's work yet, and will try again", "error", err)
			warned = true
		}
		select {
		case <-time.After(wait):
		case <-b.ctx.Done():
			return
		}
	}
}

// Ingest is [pipeline.Pipeline.Ingest], but also refuses the events that upstream
// finished and whose outcomes are yet to be imported.
func (t *Takeover) Ingest(ctx context.Context, events ...event.Event) ([]event.IngestResult, error) {
	for {
		b := t.binding.Load()
		results, err := t.ingestInto(ctx, b, events)
		switch {
		case err == nil || b.ctx.Err() == nil:
			return results, err
		case t.life.Err() != nil:
			return nil, pipeline.ErrClosed
		}
		// The database was switched, and the new one has outcomes of its own.
	}
}

func (t *Takeover) ingestInto(caller context.Context, b *binding, events []event.Event) ([]event.IngestResult, error) {
	ctx, cancel := context.WithCancel(b.ctx)
	defer cancel()
	defer context.AfterFunc(caller, cancel)()
	if !b.outcomesImported.Load() {
		outcomes, err := t.lookUpOutcomes(ctx, events)
		if err != nil {
			return nil, fmt.Errorf("storage: %w", err)
		}
		if len(outcomes) > 0 {
			if _, err := t.pipeline.Import(ctx, event.Import{Outcomes: outcomes}); err != nil && !errors.Is(err, pipeline.ErrInvalid) {
				return nil, err
			}
		}
	}
	return t.pipeline.Ingest(ctx, events...)
}
