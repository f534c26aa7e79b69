package owner_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/head"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

func (r *rig) backup() []byte {
	r.Helper()
	var file bytes.Buffer
	accepted, err := pipeline.Backup(r.ctx, r.records, &file)
	r.ok(err)
	r.equal(accepted, r.accepted)
	return file.Bytes()
}

// carriesOn checks that a store remembers what had settled, and delivers the rest.
func (r *rig) carriesOn(store *memory.Store, settled, pending []event.Event) {
	r.Helper()
	r.records = store
	r.start()
	r.ingestAs(event.Duplicate, settled...)
	wait(10 * time.Minute)
	r.equal(len(r.seen()), len(pending))
}

func TestARestoreThatIsInterruptedAtAnyCommitCanBeRunAgain(t *testing.T) {
	for _, applied := range []bool{false, true} {
		t.Run(fmt.Sprint("applied=", applied), func(t *testing.T) {
			simulate(t, func(r *rig) {
				for nth := int64(1); ; nth++ {
					r.records, r.accepted = memory.New(), 0
					settled, pending := r.populate()
					file, to := bytes.NewReader(r.backup()), &tap{Store: memory.New()}
					to.set(failCommit(nth, applied))
					_, err := pipeline.Restore(r.ctx, file, narrow{to})
					if err == nil {
						r.equal(nth > 4, true)
						r.carriesOn(to.Store, settled, pending)
						return
					}
					r.is(err, errDisk)
					held := r.held(to.Store)
					if _, err = pipeline.Restore(r.ctx, file, to.Store); held == 0 {
						r.ok(err)
					} else { // Only the last commit's answer was lost.
						r.equal(held, r.accepted)
						r.says(err, "not empty")
					}
					r.carriesOn(to.Store, settled, pending)
					r.stop()
				}
			})
		})
	}
}

func TestRestoreWritesNothingUnlessTheFileIsIntactAndTheTargetEmpty(t *testing.T) {
	simulate(t, func(r *rig) {
		r.populate()
		file, before, empty := r.backup(), r.stored(r.records), memory.New()
		_, err := pipeline.Restore(r.ctx, bytes.NewReader(file), r.records)
		r.says(err, "not empty")
		r.equal(r.stored(r.records), before)
		_, err = pipeline.Restore(r.ctx, bytes.NewReader(file[:len(file)-1]), empty)
		r.says(err, "cut short")
		_, err = pipeline.Restore(r.ctx, bytes.NewReader(harms["changed"](file)), empty)
		r.says(err, "damaged")
		r.equal(len(r.stored(empty)), 0)
	})
}

func TestBackupFailsRatherThanSaveWhatCannotBeRestored(t *testing.T) {
	simulate(t, func(r *rig) {
		_, err := pipeline.Backup(r.ctx, r.records, io.Discard)
		r.is(err, storage.ErrNoStore)
		r.populate()
		r.start()

		reader, full := io.Pipe()
		reader.CloseWithError(errDisk)
		_, err = pipeline.Backup(r.ctx, r.records, full)
		r.is(err, errDisk)

		store := &tap{Store: r.records}
		_, err = pipeline.Backup(r.ctx, bare(store), io.Discard)
		r.ok(err)
		store.set(afterEachCall(func() { r.ingest(apart(time.Now().String())); wait(time.Second) }))
		_, err = pipeline.Backup(r.ctx, bare(store), io.Discard)
		r.says(err, "changed meanwhile")
	})
}

func TestDamageToTheHeadLosesNothing(t *testing.T) {
	for name, harm := range harms {
		for _, end := range []string{"stop", "kill", "none"} {
			t.Run(name+"/"+end, func(t *testing.T) {
				simulate(t, func(r *rig) {
					var log bytes.Buffer
					r.options.Logger = slog.New(slog.NewTextHandler(&log, nil))
					settled, pending := r.populate()
					if end != "stop" {
						r.start()
						pending = append(pending, trigger("last"))
						r.ingest(trigger("last"))
						wait(time.Second)
					}
					if end == "kill" {
						r.kill()
					}
					r.put(head.Key, harm(r.stored(r.records)[head.Key]))
					r.equal(strings.Contains(r.problems(), "head is damaged"), true)
					if end != "none" {
						r.start()
					}
					r.ingestAs(event.Duplicate, settled...)
					wait(10 * time.Minute)
					r.equal(len(r.seen()), len(pending))
					r.stop()
					r.equal(strings.Count(log.String(), "head was damaged"), 1)
				})
			})
		}
	}
}

func TestTheLossOfAnyOneRecordStopsNothing(t *testing.T) {
	simulate(t, func(r *rig) {
		r.populate()
		intact := r.stored(r.records)
		for _, key := range slices.Sorted(maps.Keys(intact)) {
			for _, harm := range harms {
				r.records = memory.New()
				for k, value := range intact {
					r.put(k, value)
				}
				r.put(key, harm(intact[key]))
				r.start()
				r.ingest(mention("new"))
				r.stop()
			}
		}
		r.records, r.accepted = memory.New(), 0
	})
}

func TestAMovedNamespaceIsRefusedUntilItIsReused(t *testing.T) {
	simulate(t, func(r *rig) {
		settled, pending := r.populate()
		old, next := r.records, memory.New()
		r.says(pipeline.Reuse(r.ctx, old), "has not been moved")
		_, err := pipeline.MigrateNamed(r.ctx, old, next, "sqlite:/next.db")
		r.ok(err)

		before := r.stored(old)
		_, opening := pipeline.Open(r.ctx, old, r.options)
		_, checking := pipeline.Check(r.ctx, old)
		_, probing := pipeline.HasOwner(r.ctx, old)
		_, saving := pipeline.Backup(r.ctx, old, io.Discard)
		_, moving := pipeline.Migrate(r.ctx, old, memory.New())
		_, repairing := r.repair(old, memory.New())
		for _, err := range []error{opening, checking, probing, saving, moving, repairing} {
			r.is(err, pipeline.ErrMoved)
			r.says(err, "sqlite:/next.db", "--reuse")
		}
		r.equal(r.stored(old), before)

		_, err = pipeline.Migrate(r.ctx, next, old) // The way back needs no Reuse.
		r.ok(errors.Join(err, pipeline.Reuse(r.ctx, next)))
		r.equal(len(r.stored(next)), 0)
		r.carriesOn(old, settled, pending)
	})
}

func (r *rig) repair(from *memory.Store, to storage.Store) (pipeline.Salvaged, error) {
	return pipeline.Repair(r.ctx, func(visit func(string, []byte) error) error { return from.Scan(r.ctx, "", visit) }, to)
}

func TestRepairSavesEveryEventWhoseTextIsLeft(t *testing.T) {
	for name, test := range map[string]struct {
		deleted             []string
		pending, dead, want uint64
		lost                string
	}{
		"nothing":           {nil, 3, 0, 3, ""},
		"the head":          {[]string{"head"}, 3, 0, 3, ""},
		"all but the texts": {[]string{"head", "state/"}, 0, 3, 3, "the queue's state is lost"},
		"state and texts":   {[]string{"state/", "body/"}, 0, 0, 0, "3 accepted events are in no record"},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(r *rig) {
				r.populate()
				for key := range r.stored(r.records) {
					if slices.ContainsFunc(test.deleted, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) {
						r.put(key, nil)
					}
				}
				before, to := r.stored(r.records), &tap{Store: memory.New()}
				var salvaged pipeline.Salvaged
				for nth, err := int64(1), errDisk; err != nil; nth++ { // Each try gets one commit further.
					r.equal(r.held(to.Store), uint64(0))
					to.set(failCommit(nth, false))
					salvaged, err = r.repair(r.records, to)
					r.equal(err == nil || errors.Is(err, errDisk), true)
				}
				r.equal(r.stored(r.records), before)
				r.equal([]uint64{salvaged.Pending, salvaged.Dead}, []uint64{test.pending, test.dead})
				if lost := strings.Join(salvaged.Lost, "\n"); !strings.Contains(lost, test.lost) || (lost == "") != (test.lost == "") {
					r.Errorf("the losses are %q, want %q", lost, test.lost)
				}

				r.records = to.Store
				r.start()
				r.accepted = r.stats().Accepted
				_, err := r.RedriveAll(r.ctx)
				r.ok(err)
				wait(time.Hour)
				r.equal(uint64(len(r.seen())), test.want)
			})
		})
	}
}
