package owner_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// insist sends an event until the pipeline has it.
func (r *rig) insist(e event.Event) {
	r.Helper()
	if _, err := r.offer(r.instance, e); err != nil {
		r.says(err, "storage: ")
		_, err = r.offer(r.instance, e)
		r.ok(err)
	}
}

func TestAnyCommitMayFailOrLoseItsReply(t *testing.T) {
	const commits = 7 // the fewest that the traffic takes
	for n := range int64(2 * commits) {
		nth, applied := n/2+1, n%2 == 1
		t.Run(fmt.Sprintf("commit %d applied=%v", nth, applied), func(t *testing.T) {
			simulate(t, func(r *rig) {
				r.answerWith(r.taking(time.Second))
				r.start().store.set(failCommit(nth, applied))
				before := r.store.commits.Load()
				for _, e := range append(fates(), mention("again")) {
					r.insist(e)
					wait(5 * time.Second)
				}
				wait(time.Minute)
				r.equal(r.store.commits.Load()-before > commits, true)
				r.sawTurns("asked", "again")
				r.equal([]uint32{r.seen()[0].Attempt, r.seen()[1].Attempt}, []uint32{1, 1})
				var ended []string
				for _, o := range r.ended() {
					ended = append(ended, o.Event.ID)
				}
				r.equal(ended, []string{"asked", "chatter", "echo", "again"})
			})
		})
	}
}

func TestAStoreThatIsAwayForAMinuteLosesAndDoublesNothing(t *testing.T) {
	for name, f := range map[string]fault{"failing": away, "silent": silent} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(r *rig) {
				r.answerWith(r.taking(5 * time.Second))
				r.start()
				r.ingest(mention("m1"))
				wait(3 * time.Second)
				r.ingest(mention("m2"))
				r.store.set(f)
				for began := time.Now(); time.Since(began) < time.Minute; wait(time.Second) {
					asked := time.Now()
					_, err := r.offer(r.instance, mention("m3"))
					if r.says(err, "storage: "); time.Since(asked) > 20*time.Second {
						r.Errorf("Ingest hung for %v", time.Since(asked))
					}
				}
				_, err := r.Drain(r.ctx)
				r.says(err, "storage: ")
				r.store.set(nil)
				wait(30 * time.Second)
				r.sawTurns("m1", "m2")
			})
		})
	}
}

func TestACommitThatArrivesLateIsRefused(t *testing.T) {
	simulate(t, func(r *rig) {
		late := make(chan func() error, 1)
		r.start().store.set(func(_ context.Context, _ bool, call func() error) error {
			r.store.set(nil)
			late <- call
			return errDisk
		})
		_, err := r.offer(r.instance, mention("m1"))
		r.is(err, errDisk)
		r.ingest(mention("m2"))
		if (<-late)() == nil {
			r.Error("the commit was applied")
		}
		wait(time.Minute)
		r.sawTurns("m2")
	})
}

func TestALargeIngestThatFailsLeavesAPrefix(t *testing.T) {
	simulate(t, func(r *rig) {
		r.options.Host = nil
		r.start().store.set(failCommit(2, false))
		events := series("m", 30, func(id string) event.Event { return padded(100<<10, mention(id)) })
		_, err := r.offer(r.instance, events...)
		r.is(err, errDisk)
		stored := int(r.stats().Accepted)
		r.equal(stored > 0 && stored < len(events), true)
		r.ingestAs(event.Duplicate, events[:stored]...)
		r.ingest(events[stored:]...)
	})
}
