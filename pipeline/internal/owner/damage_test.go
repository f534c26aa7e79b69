package owner_test

import (
	"bytes"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/head"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

// spoil changes the one place in the store that holds text.
func (r *rig) spoil(text string) {
	r.Helper()
	r.equal(r.holds(text), true)
	for key, value := range r.stored(r.records) {
		r.put(key, bytes.ReplaceAll(value, []byte(text), bytes.ToUpper([]byte(text))))
	}
}

func (r *rig) problems() string {
	r.Helper()
	health, err := pipeline.Check(r.ctx, r.records)
	r.ok(err)
	return strings.Join(health.Problems, "\n")
}

func TestAnUnreadableBodyBecomesADeadLetterAndBlocksNothing(t *testing.T) {
	for place, prepare := range map[event.Place]func(*rig){
		event.PlaceIngress: func(r *rig) { r.options.Host = nil },
		event.PlaceBuffer:  func(r *rig) { r.set("coalesce.debounce_ms", "9000") },
		event.PlaceCadence: func(r *rig) { r.set("sources", `[{"match": "*", "weight": -50}]`) },
		event.PlaceDigest:  func(r *rig) { r.set("sources", `[{"match": "*", "weight": -75}]`) },
	} {
		t.Run(string(place), func(t *testing.T) {
			simulate(t, func(r *rig) {
				host, m2 := r.options.Host, saying(secret, mention("m2"))
				prepare(r)
				r.start()
				r.ingest(mention("m1"), m2, mention("m3"))
				wait(5 * time.Second)
				r.equal(r.explain(m2).Waiting.Place, place)
				r.stop()
				r.spoil(secret)
				r.equal(strings.Contains(r.problems(), "body/"), true)

				r.options.Host = host
				r.start()
				wait(11 * time.Minute)
				r.sawTurns("m1 m3")
				x := r.explain(m2)
				r.equal(x.Outcome.Disposition, event.Dead)
				r.equal(slices.Contains(x.Outcome.Rules, event.RuleUnreadable), true)
				r.equal(r.listDead("", 9).Dead[0].Reason, "unreadable ingress envelope")

				r.counted(1)(r.Redrive(r.ctx, x.DeadLetter))
				r.equal(r.stats().Outcomes.Dead, uint64(1))
				r.counted(1)(r.PurgeAll(r.ctx))
				r.ingestAs(event.Duplicate, m2)
			})
		})
	}
}

func TestAnAttemptedTurnThatBecomesUnreadableIsNotSentChanged(t *testing.T) {
	simulate(t, func(r *rig) {
		r.answerWith(r.taking(time.Minute))
		r.start()
		r.ingest(mention("m1"), saying(secret, mention("m2")))
		wait(3 * time.Second)
		r.ingest(mention("m3"))
		r.kill()
		r.spoil(secret)
		r.start()
		wait(time.Minute)
		r.sawTurns("m1 m2", "m3")
		r.equal(r.listDead("", 9).Dead[0].Reason, "unreadable pending turn")
		r.damaged = true
	})
}

// populate leaves a stopped namespace with settled and pending events.
func (r *rig) populate() (settled, pending []event.Event) {
	wait(time.Until(time.Now().Truncate(time.Hour).Add(time.Hour))) // so that no tick is near
	r.start()
	settled, pending = series("m", 20, apart), series("t", 3, trigger)
	r.ingest(slices.Concat(settled, pending)...)
	wait(time.Minute)
	r.stop()
	r.turns = nil
	return settled, pending
}

var harms = map[string]func([]byte) []byte{
	"changed": func(value []byte) []byte {
		value = bytes.Clone(value)
		value[len(value)/2] ^= 0x55
		return value
	},
	"truncated": func(value []byte) []byte { return value[:len(value)-1] },
	"deleted":   func([]byte) []byte { return nil },
}

func (r *rig) harm(prefix string, harm func([]byte) []byte) {
	r.Helper()
	records := r.stored(r.records)
	for _, key := range slices.Sorted(maps.Keys(records)) {
		if strings.HasPrefix(key, prefix) {
			r.put(key, harm(records[key]))
			r.damaged = true
			return
		}
	}
	r.Fatalf("no key starts with %q", prefix)
}

func TestADamagedHeadWithNoIntactCopyIsRefusedAndNothingOverwritten(t *testing.T) {
	for name, harm := range harms {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(r *rig) {
				r.populate()
				r.harm(head.Key, harm)
				r.harm(head.CopyKey, harm)
				before := r.stored(r.records)
				p, err := pipeline.Open(r.ctx, r.records.Reopen(), r.options)
				if err == nil {
					_, err = p.Ingest(r.ctx, mention("new"))
					wait(time.Minute)
					_ = p.Close(r.ctx) // Either answer is right.
				}
				r.says(err, "storage: ", "damaged")
				r.equal(r.stored(r.records), before)
				r.sawTurns()
			})
		})
	}
}

func TestDamagedStateIsRepairedAndLosesNoEvent(t *testing.T) {
	for name, harm := range harms {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(r *rig) {
				_, pending := r.populate()
				r.harm("state/", harm)
				r.equal(strings.Contains(r.problems(), "state/"), true)
				var log bytes.Buffer
				r.options.Logger = slog.New(slog.NewTextHandler(&log, nil))
				r.start()
				r.ingest(mention("new"))
				_, err := r.RedriveAll(r.ctx)
				r.ok(err)
				wait(time.Hour)
				r.equal(len(r.seen()) > 1, true)
				for _, e := range append(pending, mention("new")) {
					r.equal(r.explain(e).Outcome.Reason, event.ReasonTurn)
				}
				r.stop()
				r.equal(strings.Count(log.String(), "has been repaired"), 1)
				r.damaged = false
			})
		})
	}
}

func TestDamagedHistoryStopsNoPendingWork(t *testing.T) {
	for _, prefix := range []string{"keys/", "fates/"} {
		for name, harm := range harms {
			t.Run(prefix+name, func(t *testing.T) {
				simulate(t, func(r *rig) {
					r.start()
					r.ingest(series("echo", 300, echo)...) // more than one block of history
					r.stop()
					r.populate()
					r.harm(prefix, harm)
					r.equal(strings.Contains(r.problems(), prefix), true)
					r.start()
					r.ingest(mention("new"))
					wait(10 * time.Minute)
					r.equal(len(r.seen()), 4)
					r.ingestAs(event.Duplicate, echo("echo300"))
					if prefix == "keys/" { // What is lost is counted, and the store is then intact.
						r.equal(r.stats().Forgotten, uint64(256))
						r.damaged = false
					}
				})
			})
		}
	}
}

type formatVersion int

func (v *formatVersion) Fields(c *record.Coder) { record.Int(c, v) }

func TestANewerFormatIsRefusedUntouched(t *testing.T) {
	simulate(t, func(r *rig) {
		r.populate()
		current := r.stored(r.records)[head.Key]
		r.put(head.Key, new(record.Coder).Append(nil, new(formatVersion(head.Format+1))))
		before := r.stored(r.records)

		_, err := pipeline.Open(r.ctx, r.records, r.options)
		r.says(err, "format 3", "upgrade")
		_, err = pipeline.Check(r.ctx, r.records)
		r.says(err, "format 3")
		_, err = pipeline.Migrate(r.ctx, r.records, memory.New())
		r.says(err, "the source", "format 3")
		_, err = pipeline.Migrate(r.ctx, memory.New(), r.records)
		r.says(err, "the target", "format 3")
		r.equal(r.stored(r.records), before)
		r.put(head.Key, current)
	})
}

func TestCheckCountsAndChangesNothing(t *testing.T) {
	simulate(t, func(r *rig) {
		health, err := pipeline.Check(r.ctx, r.records)
		r.ok(err)
		r.equal(health, pipeline.Health{})

		r.populate()
		r.start()
		before := r.stored(r.records)
		health, err = pipeline.Check(r.ctx, r.records)
		r.ok(err)
		r.equal(health, pipeline.Health{Format: 2, Records: len(before), Settled: 20, Pending: 3})
		r.equal(r.stored(r.records), before)
	})
}

func TestCheckDoesNotMistakeABusyOwnerForDamage(t *testing.T) {
	simulate(t, func(r *rig) {
		r.populate()
		r.start()
		store := &tap{Store: r.records}
		store.set(afterEachCall(func() { r.ingest(apart(time.Now().String())); wait(time.Second) }))
		_, err := pipeline.Check(r.ctx, store)
		r.says(err, "keeps changing")
		store.set(away)
		_, err = pipeline.Check(r.ctx, store)
		r.is(err, errDisk)
	})
}
