package owner_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// startBusyLane starts a pipeline whose commits take 5 ms, and gives its actionable lane,
// which has four slots, 200 turns that fall due together.
func startBusyLane(r *rig) {
	r.config.Attention.Rules = []config.Rule{{Name: "all", When: config.Pattern{"source": {"app:*"}}, Then: config.ThenActionable}}
	r.config.Pipeline.Gate.RateLimits = config.RateLimits{}
	r.start().store.set(func(_ context.Context, _ bool, call func() error) error {
		time.Sleep(5 * time.Millisecond)
		return call()
	})
	r.ingest(series("t", 200, trigger)...)
}

func TestAQuickHostUsesItsSlotsAgainWithoutACommit(t *testing.T) {
	simulate(t, func(r *rig) {
		var mu sync.Mutex
		open, most := 0, 0
		count := func(change int) {
			mu.Lock()
			defer mu.Unlock()
			open += change
			most = max(most, open)
		}
		r.answerWith(func(context.Context, event.Turn) (event.Answer, error) {
			count(1)
			defer count(-1)
			time.Sleep(100 * time.Microsecond)
			return accept, nil
		})
		startBusyLane(r)
		before := r.store.commits.Load()
		wait(time.Minute)
		r.equal(len(r.seen()), 200)
		r.equal(most, 4)
		if commits := r.store.commits.Load() - before; commits > 20 {
			r.Errorf("200 turns took %d commits", commits)
		}
	})
}

func TestASlowHostIsGivenNoTurnEarly(t *testing.T) {
	simulate(t, func(r *rig) {
		var calls atomic.Int64
		r.answerWith(func(context.Context, event.Turn) (event.Answer, error) {
			if calls.Add(1) > 40 {
				r.work(time.Minute)
			}
			return accept, nil
		})
		startBusyLane(r)
		wait(10 * time.Second)
		r.equal(len(r.seen()), 44)

		// The last turns were prefetched and taken back, so a retraction still stops them.
		for _, e := range series("t", 200, trigger)[44:] {
			e.Kind, e.Target, e.ID = event.KindDelete, e.ID, "delete "+e.ID
			r.ingest(e)
		}
		wait(time.Hour)
		r.equal(len(r.seen()), 44)
	})
}

func TestABusyHostGetsNoPrefetchedCalls(t *testing.T) {
	simulate(t, func(r *rig) {
		var calls atomic.Int64
		r.answerWith(func(context.Context, event.Turn) (event.Answer, error) {
			time.Sleep(100 * time.Microsecond)
			if calls.Add(1) > 40 {
				return event.Answer{Status: event.StatusRetry, AfterMS: new(uint64(60_000))}, nil
			}
			return accept, nil
		})
		startBusyLane(r)
		wait(2500 * time.Millisecond)
		// Up to four calls are open at the first refusal, and a step may be committing four more.
		if refused := len(r.seen()) - 40; refused < 1 || refused > 8 {
			r.Errorf("the host had to refuse %d calls", refused)
		}
	})
}

// A large erasure takes several steps, and the first of them may prefetch a turn that a later one erases.
func TestNoPrefetchedCallFollowsAnErasure(t *testing.T) {
	simulate(t, func(r *rig) {
		var slow, erased atomic.Bool
		var late atomic.Int64
		r.answerWith(func(context.Context, event.Turn) (event.Answer, error) {
			if erased.Load() {
				late.Add(1)
			}
			if slow.Load() {
				time.Sleep(10 * time.Millisecond)
			}
			return accept, nil
		})
		r.config.Pipeline.Coalesce.DebounceMS = 0
		r.config.Pipeline.Gate.RateLimits = config.RateLimits{}
		r.config.Attention.Rules = []config.Rule{{Name: "all", When: config.Pattern{"source": {"app:*"}}, Then: config.ThenActionable}}
		p := r.start()
		_, err := r.offer(p, series("quick", 100, trigger)...)
		r.ok(err)
		wait(time.Second)

		slow.Store(true)
		events := series("t", 600, trigger)
		_, err = r.offer(p, events...)
		r.ok(err)
		counts, err := p.Erase(r.ctx, event.Erasure{Sender: events[0].Sender.ID})
		r.ok(err)
		synctest.Wait() // for the calls that had begun
		erased.Store(true)
		wait(time.Minute)
		r.equal(counts.Pending+counts.WithHost, uint64(600))
		r.equal(late.Load(), int64(0))
	})
}
