package owner_test

import (
	"context"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// closeWithin closes the pipeline under a deadline, which it must keep.
func (r *rig) closeWithin(limit time.Duration) error {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.ctx, limit)
	defer cancel()
	began := time.Now()
	err := r.Close(ctx)
	if took := time.Since(began); took > limit {
		r.Errorf("Close took %v of %v", took, limit)
	}
	return err
}

func TestCloseAbandonsASlowHostAtNoCost(t *testing.T) {
	simulate(t, func(r *rig) {
		cancelled := make(chan error, 10)
		r.answerWith(func(ctx context.Context, _ event.Turn) (event.Answer, error) {
			<-ctx.Done()
			cancelled <- ctx.Err()
			r.work(time.Hour)
			return accept, nil
		})
		r.start()
		r.ingest(mention("m1"))
		wait(2 * time.Second)
		// More stops than a turn has attempts, or survives crashes.
		for range 8 {
			r.ok(r.closeWithin(3 * time.Second))
			r.is(<-cancelled, context.Canceled)
			r.start()
		}
		r.equal(len(r.seen()), 9)
		r.equal(r.seen()[8], r.seen()[0])
	})
}

func TestCloseKeepsItsDeadlineWhenTheStoreDoesNotAnswer(t *testing.T) {
	simulate(t, func(r *rig) {
		r.start().store.set(silent)
		failed := make(chan error)
		go func() {
			_, err := r.offer(r.instance, mention("m1"))
			failed <- err
		}()
		wait(0)
		_ = r.closeWithin(time.Second) // Either answer is right.
		r.says(<-failed, "storage: ")
	})
}

func TestCloseReportsThatItCouldNotHandTheNamespaceOn(t *testing.T) {
	simulate(t, func(r *rig) {
		r.start().store.set(silent)
		r.says(r.closeWithin(time.Second), "storage: ")
	})
}

func TestEveryCallFailsAfterClose(t *testing.T) {
	simulate(t, func(r *rig) {
		r.start()
		r.stop()
		r.ok(r.Close(r.ctx))
		_, err := r.Ingest(r.ctx, mention("m1"))
		r.is(err, pipeline.ErrClosed)
		_, err = r.Drain(r.ctx)
		r.is(err, pipeline.ErrClosed)
		_, err = r.Stats(r.ctx)
		r.is(err, pipeline.ErrClosed)
		r.is(r.Configure(r.ctx, r.config), pipeline.ErrClosed)
	})
}

func TestCloseEndsADrainThatWaitsForTheHost(t *testing.T) {
	simulate(t, func(r *rig) {
		r.options.Timer.Disabled = true
		r.answerWith(r.taking(time.Minute))
		r.start()
		r.ingest(saying("/now", mention("m1")))
		drained := make(chan error)
		go func() {
			_, err := r.Drain(r.ctx)
			drained <- err
		}()
		r.sawTurns("m1")
		r.ok(r.closeWithin(time.Second))
		r.is(<-drained, pipeline.ErrClosed)
	})
}

func TestDrainsTakeTheirPassesOneAtATime(t *testing.T) {
	simulate(t, func(r *rig) {
		r.options.Timer.Disabled = true
		r.answerWith(r.taking(time.Second))
		r.start()
		r.ingest(saying("/one", mention("m1")))
		began, took := time.Now(), make(chan time.Duration)
		drain := func() {
			if report, err := r.Drain(r.ctx); err != nil || report.Dispatched != 1 {
				r.Errorf("got %+v and error %v", report, err)
			}
			took <- time.Since(began)
		}
		go drain()
		wait(0)
		r.ingest(saying("/two", mention("m2")))
		go drain()
		r.equal([]time.Duration{<-took, <-took}, []time.Duration{time.Second, 2 * time.Second})
	})
}
