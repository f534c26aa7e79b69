package backends

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// A game is one seed's run on one namespace.
type game struct {
	*testing.T
	*pipeline.Pipeline
	store   *mortal
	open    namespace
	options pipeline.Options
	sent    []event.Event
	host    *recorder
}

// play sends random events and resends between random restarts, lets the work
// drain, and checks the promise.
func play(t *testing.T, seed uint64, open namespace, kills bool) {
	random := rand.New(rand.NewPCG(seed, 0))
	g := &game{T: t, open: open, host: newRecorder(t, seed)}
	g.options = pipeline.Options{
		Config: hurried(random), Host: g.host, OnOutcome: g.host.outcome,
		Timer: pipeline.Timer{MinInterval: time.Millisecond, MaxInterval: 10 * time.Millisecond},
	}
	g.start()
	defer g.kill()
	for range 80 {
		switch n := random.IntN(20); {
		case n == 0 && kills:
			g.kill()
			g.start()
		case n <= 1:
			g.stop()
			g.start()
		case n <= 4 && len(g.sent) > 0:
			g.ingest(event.Duplicate, pick(random, g.sent...))
		default:
			from := len(g.sent)
			for range 1 + random.IntN(4) {
				g.sent = append(g.sent, invent(random, g.sent))
			}
			g.ingest(event.Accepted, g.sent[from:]...)
		}
		g.work(random.IntN(3))
	}
	g.work(math.MaxInt)
	g.verify()
}

func (g *game) start() {
	store, err := g.open()
	must(g.T, err)
	g.store = &mortal{Store: store, committed: make(chan struct{}, 1)}
	g.Pipeline, err = pipeline.Open(g.Context(), g.store.asItsBackend(), g.options)
	must(g.T, err)
}

func (g *game) stop() { must(g.T, errors.Join(g.Close(g.Context()), g.store.Close())) }

func (g *game) kill() {
	g.store.dead.Store(true)
	ended, cancel := context.WithCancel(g.Context())
	cancel()
	_ = g.Close(ended) // It fails, with no store.
	must(g.T, g.store.Close())
}

func (g *game) ingest(want event.Disposition, events ...event.Event) {
	results, err := g.Ingest(g.Context(), events...)
	must(g.T, err)
	for _, result := range results {
		if result.Disposition != want {
			g.Fatalf("got %+v, want %s", result, want)
		}
	}
}

func (g *game) stats() event.Stats {
	stats, err := g.Stats(g.Context())
	must(g.T, err)
	return stats
}

// work lets the pipeline make some more commits, or fewer if they leave nothing pending.
func (g *game) work(commits int) {
	select {
	case <-g.store.committed: // It is of the move before.
	default:
	}
	stuck := time.After(5 * time.Minute)
	for ; commits > 0 && g.stats().Held.Total() > 0; commits-- {
		select {
		case <-g.store.committed:
		case <-stuck:
			g.Fatalf("%+v are still pending", g.stats().Held)
		}
	}
}

func (g *game) verify() {
	stats := g.stats()
	if n := uint64(len(g.sent)); stats.Accepted != n || stats.Outcomes.Total() != n {
		g.Errorf("%d events were accepted, and Stats has %+v", n, stats)
	}
	outcomes := make([]*event.Outcome, len(g.sent))
	for i := range g.sent {
		x, err := g.Explain(g.Context(), g.sent[i].Ref())
		must(g.T, err)
		outcomes[i] = x.Outcome
		if x.Outcome == nil || x.Waiting != nil {
			g.Fatalf("event %d has not ended: %+v", i, x)
		}
	}
	g.stop()
	g.host.verify(outcomes)

	store, err := g.open()
	must(g.T, err)
	defer store.Close()
	health, err := pipeline.Check(g.Context(), store)
	if must(g.T, err); len(health.Problems) > 0 || health.Settled != stats.Accepted {
		g.Errorf("Check finds %+v", health)
	}
}

// A mortal is a store that commits nothing once its process has died.
type mortal struct {
	storage.Store
	dead      atomic.Bool
	committed chan struct{} // holds a token if a commit has ended since it was last taken
}

func (m *mortal) Commit(ctx context.Context, batch storage.Batch) error {
	if m.dead.Load() {
		return storage.ErrClosed
	}
	err := m.Store.Commit(ctx, batch)
	select {
	case m.committed <- struct{}{}:
	default:
	}
	return err
}

// asItsBackend returns m with the optional interfaces of the store within.
func (m *mortal) asItsBackend() storage.Store {
	locker, locks := m.Store.(storage.Locker)
	notifier, notifies := m.Store.(storage.Notifier)
	switch {
	case locks && notifies:
		return struct {
			storage.Store
			storage.Locker
			storage.Notifier
		}{m, locker, notifier}
	case locks:
		return struct {
			storage.Store
			storage.Locker
		}{m, locker}
	case notifies:
		return struct {
			storage.Store
			storage.Notifier
		}{m, notifier}
	}
	return struct {
		storage.Store
		storage.Binder
	}{m, m.Store.(storage.Binder)}
}
