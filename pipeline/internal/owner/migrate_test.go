package owner_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

// movedTo checks that the source has only its notice of the move, and that the target carries on.
func (r *rig) movedTo(target *memory.Store, settled, pending []event.Event) {
	r.Helper()
	r.ok(pipeline.Reuse(r.ctx, r.records))
	r.equal(len(r.stored(r.records)), 0)
	r.carriesOn(target, settled, pending)
}

func TestMigrateMovesPendingWorkAndHistory(t *testing.T) {
	simulate(t, func(r *rig) {
		settled, pending := r.populate()
		target, records := memory.New(), len(r.stored(r.records))
		r.counted(records)(pipeline.Migrate(r.ctx, r.records, target))
		r.movedTo(target, settled, pending)
	})
}

// narrow is a store that takes few writes at once.
type narrow struct{ *tap }

func (s narrow) Limits() storage.Limits {
	limits := s.tap.Limits()
	limits.Writes = 4
	return limits
}

// held returns how many events an instance on a store would have, or zero if
// none can run there.
func (r *rig) held(store *memory.Store) uint64 {
	copied := memory.New()
	for key, value := range r.stored(store) {
		r.ok(copied.Commit(r.ctx, storage.Batch{Writes: []storage.Write{{Key: key, Value: value}}}))
	}
	p, err := pipeline.Open(r.ctx, copied, pipeline.Options{})
	if err != nil {
		if !errors.Is(err, pipeline.ErrMoved) {
			r.says(err, "is unfinished")
		}
		return 0
	}
	stats, err := p.Stats(r.ctx)
	r.ok(err)
	r.ok(p.Close(r.ctx))
	return stats.Accepted
}

func TestAMigrationThatIsInterruptedAtAnyCommitCanBeFinished(t *testing.T) {
	for _, applied := range []bool{false, true} {
		t.Run(fmt.Sprint("applied=", applied), func(t *testing.T) {
			simulate(t, func(r *rig) {
				for nth := int64(1); ; nth++ {
					r.records, r.accepted = memory.New(), 0
					settled, pending := r.populate()
					from, to, f := &tap{Store: r.records}, &tap{Store: memory.New()}, failCommit(nth, applied)
					from.set(f)
					to.set(f)
					_, err := pipeline.Migrate(r.ctx, narrow{from}, narrow{to})
					if err == nil {
						r.equal(nth > 8, true)
						r.records = to.Store
						return
					}
					r.is(err, errDisk)
					if a, b := r.held(from.Store), r.held(to.Store); a+b != 0 && a+b != r.accepted {
						r.Fatalf("after commit %d the source runs with %d events, and the target with %d", nth, a, b)
					}
					if _, err := pipeline.Migrate(r.ctx, from, to); err != nil && !errors.Is(err, pipeline.ErrMoved) {
						r.Fatalf("after commit %d: %v", nth, err)
					}
					r.movedTo(to.Store, settled, pending)
					r.stop()
				}
			})
		})
	}
}

func TestMigrateRefusesWhatWouldLoseEvents(t *testing.T) {
	simulate(t, func(r *rig) {
		r.populate()
		other := r.records
		r.records, r.accepted = memory.New(), 0
		r.populate()
		stray := memory.New()
		r.ok(stray.Commit(r.ctx, storage.Batch{Writes: []storage.Write{{Key: "stray", Value: []byte("x")}}}))
		for _, c := range []struct {
			from, to *memory.Store
			want     string
		}{
			{memory.New(), memory.New(), "the source is empty"},
			{r.records, other, "not empty"},
			{r.records, stray, "not empty"},
			{r.records, r.records.Reopen(), "not empty"},
		} {
			from, to := r.stored(c.from), r.stored(c.to)
			_, err := pipeline.Migrate(r.ctx, c.from, c.to)
			r.says(err, c.want)
			r.equal(r.stored(c.from), from)
			r.equal(r.stored(c.to), to)
		}
	})
}

func TestMigrateRefusesARunningSourceAndTakesAKilledOne(t *testing.T) {
	for name, wrap := range map[string]func(*tap) storage.Store{"locked": likeFile, "leased": likeServer} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(r *rig) {
				r.wrap = wrap
				settled, pending := r.populate()
				r.start()
				from, to := wrap(&tap{Store: r.records}), memory.New()
				_, err := pipeline.Migrate(r.ctx, from, to)
				r.says(err, "is running")
				r.kill()
				_, err = pipeline.Migrate(r.ctx, from, to)
				r.ok(err)
				r.wrap = nil
				r.movedTo(to, settled, pending)
			})
		})
	}
}

func TestEventsThatArriveDuringAMigrationAreNotLost(t *testing.T) {
	simulate(t, func(r *rig) {
		settled, pending := r.populate()
		to := &tap{Store: memory.New()}
		meanwhile := sync.OnceFunc(func() {
			r.start()
			r.ingest(trigger("late"))
			r.stop()
		})
		to.set(afterEachCall(func() {
			if to.commits.Load() > 0 {
				meanwhile()
			}
		}))
		_, err := pipeline.Migrate(r.ctx, r.records, to)
		r.says(err, "meanwhile")
		_, err = pipeline.Migrate(r.ctx, to, memory.New())
		r.says(err, "unfinished migration")
		_, err = pipeline.Migrate(r.ctx, r.records, to)
		r.ok(err)
		r.movedTo(to.Store, settled, append(pending, trigger("late")))
	})
}
