package owner_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

func TestASettledBodyIsErasedWithinAnHourBesideOneThatLingers(t *testing.T) {
	for _, restarts := range []bool{false, true} {
		t.Run(fmt.Sprint("restarts=", restarts), func(t *testing.T) {
			simulate(t, func(r *rig) {
				r.set("lanes.background.cadence", `"every(1d)"`)
				r.start()
				r.ingest(saying("lingering", trigger("t1")), saying(secret, mention("m1")))
				r.equal(r.holds(secret), true)
				for range 6 {
					if wait(10 * time.Minute); restarts {
						r.restart()
					}
				}
				r.equal([]bool{r.holds(secret), r.holds("lingering")}, []bool{false, true})
			})
		})
	}
}

// There are more records to write again than one commit takes.
func TestSettledBodiesAreErasedByAStopAndByTheStartAfterACrash(t *testing.T) {
	for name, end := range map[string]func(*rig){
		"a stop": (*rig).stop,
		"a crash": func(r *rig) {
			r.killAll()
			r.start()
			wait(time.Second)
		},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(r *rig) {
				r.set("lanes.background.cadence", `"every(1d)"`)
				r.start()
				for i := range 70 {
					id := fmt.Sprint(i)
					r.ingest(saying("lingering"+strings.Repeat(".", 4000), trigger("t"+id)), saying(secret, apart("m"+id)))
				}
				wait(time.Minute)
				r.equal(r.holds(secret), true)
				end(r)
				r.equal([]bool{r.holds(secret), r.holds("lingering")}, []bool{false, true})
			})
		})
	}
}

func TestContextIsErasedWithinAnHourOfItsExpiry(t *testing.T) {
	simulate(t, func(r *rig) {
		r.set("attention.follow_ups.enabled", "true")
		r.start()
		early := saying(secret, mention("e1"))
		early.Kind, early.Target = event.KindEdit, "never sent"
		r.ingest(append(fates(), early)...)
		wait(59 * time.Minute)
		r.equal(r.holds(secret), true)
		wait(time.Hour)
		r.equal(r.holds("rosebud"), false)
	})
}

func (r *rig) footprint() (records, bytes int) {
	for _, value := range r.stored(r.records) {
		records, bytes = records+1, bytes+len(value)
	}
	return records, bytes
}

// Each trigger has a conversation and a sender of its own, as OpenHuman's have.
func TestSteadyTrafficUsesNoNewKeysAndNoMoreRoom(t *testing.T) {
	simulate(t, func(r *rig) {
		r.set("ingress.tombstone_ttl_ms", "600000")
		r.set("queues.0.dedupe_window_ms", "600000")
		r.options.Timer.MaxInterval = time.Minute
		keys := map[string]bool{}
		r.wrap = func(s *tap) storage.Store { return recording{likeHost(s).(bound), keys} }
		r.start()
		traffic := func(from, to int) (used, room int) {
			for round := from; round < to; round++ {
				r.ingest(series(fmt.Sprint(round, "-"), 20, func(id string) event.Event { return padded(1000, apart(id)) })...)
				wait(5 * time.Minute)
				_, bytes := r.footprint()
				room = max(room, bytes)
			}
			r.restart()
			return len(keys), room
		}
		used, room := traffic(0, 50)
		usedLater, roomLater := traffic(50, 200)
		if usedLater > used*3/2 || roomLater > room*3/2 {
			r.Errorf("1,000 events took %d keys and %d bytes, and 4,000 took %d and %d", used, room, usedLater, roomLater)
		}
	})
}

// recording is a store that notes every key that is written.
type recording struct {
	bound
	keys map[string]bool
}

func (s recording) Commit(ctx context.Context, batch storage.Batch) error {
	for _, w := range batch.Writes {
		s.keys[w.Key] = true
	}
	return s.Store.Commit(ctx, batch)
}

func TestTheOldestOutcomesAreForgottenForWantOfRoom(t *testing.T) {
	simulate(t, func(r *rig) {
		r.set("attention.limits.remembered_events", "100")
		r.start()
		events := series("m", 1000, echo)
		r.ingest(events...)
		wait(time.Minute)
		r.restart()
		stats := r.stats()
		r.equal([]uint64{stats.Outcomes.Dropped, stats.Forgotten, stats.Expired}, []uint64{100, 900, 0})
		r.ingestAs(event.Duplicate, events[900:]...)
		r.ingest(events[899])
	})
}

func TestAnIdlePipelineWritesNothingAndReadsLittle(t *testing.T) {
	for name, c := range map[string]struct {
		wrap  func(*tap) storage.Store
		reads int64 // in ten minutes
	}{
		"the host's": {likeHost, 120}, // one in each Timer.MaxInterval
		"a server":   {likeServer, 20},
		"a file":     {likeFile, 20},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(r *rig) {
				r.wrap = c.wrap
				r.start()
				r.ingest(mention("m1"))
				wait(time.Minute)
				reads, commits := r.store.reads.Load(), r.store.commits.Load()
				wait(10 * time.Minute)
				if reads, commits = r.store.reads.Load()-reads, r.store.commits.Load()-commits; reads > c.reads || commits > 0 {
					r.Errorf("it made %d reads and %d commits", reads, commits)
				}
			})
		})
	}
}

func TestASteadyIngestIsOneCallToTheStore(t *testing.T) {
	simulate(t, func(r *rig) {
		r.wrap = likeHost
		r.start()
		for _, e := range series("m", 20, apart) {
			before := r.store.reads.Load() + r.store.commits.Load()
			r.ingest(e)
			wait(10 * time.Millisecond)
			r.equal(r.store.reads.Load()+r.store.commits.Load()-before, int64(1))
		}
	})
}
