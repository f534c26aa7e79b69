package owner_test

import (
	"bytes"
	"context"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner/inbox"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// eachSharedStore runs a test with an owner and a standby, on a store with
// locks and on one with leases. The rig's methods act on the standby.
func eachSharedStore(t *testing.T, test func(r *rig, owner *instance)) {
	for name, wrap := range map[string]func(*tap) storage.Store{"locks": nil, "leases": likeServer} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(r *rig) {
				r.wrap = wrap
				owner := r.start()
				r.start()
				test(r, owner)
			})
		})
	}
}

func TestAnEventSentToTwoInstancesAtOnceIsProcessedOnce(t *testing.T) {
	eachSharedStore(t, func(r *rig, owner *instance) {
		r.equal(r.race(mention("m1"), owner, r.instance, r.instance), []event.Disposition{event.Accepted, event.Duplicate, event.Duplicate})
		wait(time.Minute)
		r.sawTurns("m1")
	})
}

func TestAStandbyGivesTheOwnersAnswersAndErrors(t *testing.T) {
	eachSharedStore(t, func(r *rig, owner *instance) {
		r.set("attention.limits.backlog_events", "1")
		r.ok(owner.Configure(r.ctx, r.config))
		r.answerWith(rejectAll)
		e := elaborate()
		r.ingest(e)
		wait(time.Minute)
		id := r.explain(e).DeadLetter

		type answer struct {
			Value any
			Error string
		}
		ask := func(p *instance) (answers []answer) {
			note := func(value any, err error) error {
				if answers = append(answers, answer{Value: value}); err != nil {
					answers[len(answers)-1].Error = err.Error()
				}
				return err
			}
			r.ok(note(p.Stats(r.ctx)))
			r.ok(note(p.Explain(r.ctx, e.Ref())))
			r.ok(note(p.Explain(r.ctx, event.Ref{})))
			r.ok(note(p.ListDead(r.ctx, "", 5)))
			r.ok(note(p.ListDead(r.ctx, id, 5)))
			r.ok(note(p.DeadLetter(r.ctx, id)))
			r.ok(note(p.Silences(r.ctx)))
			r.ok(note(p.Drain(r.ctx)))
			r.is(note(p.Redrive(r.ctx, "nope")), pipeline.ErrUnknownID)
			r.is(note(p.AddSilence(r.ctx, event.Silence{})), pipeline.ErrInvalid)
			r.is(note(p.Ingest(r.ctx, mention("m2"))), pipeline.ErrBacklogFull)
			return answers
		}
		r.equal(ask(r.instance), ask(owner))
		r.equal(r.seen()[0].Events, []event.Event{e})
	})
}

func TestAStandbyCarriesACallLargerThanACommit(t *testing.T) {
	eachSharedStore(t, func(r *rig, _ *instance) {
		r.ingest(series("m", 10, func(id string) event.Event { return padded(500<<10, mention(id)) })...)
		wait(time.Minute)
		r.sawTurns("m1 m2 m3 m4 m5 m6 m7 m8 m9 m10")
		r.equal(r.holds("xxxxxxxx"), false)
	})
}

// A message is full at half of the inbox's limit, so one that carried its events twice would be refused.
func TestAStandbySendsEachEventOnce(t *testing.T) {
	simulate(t, func(r *rig) {
		owner := r.start()
		r.start()
		thaw := make(chan struct{})
		owner.store.set(frozenUntil(thaw))
		const text = "a text that is in no other event"
		go r.ingest(saying(text, mention("m1")))
		wait(time.Second)
		copies := 0
		for _, value := range r.stored(r.records) {
			copies += bytes.Count(value, []byte(text))
		}
		close(thaw)
		wait(time.Minute)
		r.sawTurns("m1")
		r.equal(copies, 1)
	})
}

func TestAStandbyTakesOverAtOnceAfterACleanStop(t *testing.T) {
	eachSharedStore(t, func(r *rig, owner *instance) {
		r.ingest(mention("m1"))
		r.ok(owner.Close(r.ctx))
		wait(2 * time.Second)
		r.sawTurns("m1")
	})
}

func TestAStandbyTakesOverWithinTenSecondsOfAKill(t *testing.T) {
	eachSharedStore(t, func(r *rig, owner *instance) {
		wait(time.Minute)
		r.ingest(mention("m1"))
		owner.kill()
		killed := time.Now()
		r.ingest(apart("m2")) // which waits for the takeover
		wait(time.Until(killed.Add(10 * time.Second)))
		r.sawTurns("m1", "m2")
	})
}

func TestAFrozenOwnerIsReplacedAndCommitsNothingWhenItWakes(t *testing.T) {
	eachSharedStore(t, func(r *rig, owner *instance) {
		r.ingest(mention("m1"))
		thaw := make(chan struct{})
		owner.store.set(frozenUntil(thaw))
		wait(10 * time.Second)
		delivered := len(r.seen())
		close(thaw)
		r.equal(delivered, 1)

		r.instance = owner
		r.ingestAs(event.Duplicate, mention("m1"))
		r.ingest(mention("m2"))
		wait(time.Minute)
		r.sawTurns("m1", "m2")
		r.equal(len(r.ended()), 2)
	})
}

func TestALiveOwnerKeepsItsPlace(t *testing.T) {
	eachSharedStore(t, func(r *rig, _ *instance) {
		r.start()
		r.answerWith(r.taking(100 * time.Second))
		r.ingest(mention("m1"))
		wait(3 * time.Minute)
		r.sawTurns("m1")
	})
}

func TestACallThroughTheInboxFailsWhenTheStoreDoes(t *testing.T) {
	eachSharedStore(t, func(r *rig, _ *instance) {
		for _, f := range []fault{away, silent} {
			r.store.set(f)
			_, err := r.offer(r.instance, mention("m1"))
			r.says(err, "storage: ")
			r.store.set(nil)
			wait(time.Minute)
		}
		r.ingest(mention("m1"))
	})
}

func TestTheOwnerRefusesARequestThatItDoesNotKnow(t *testing.T) {
	simulate(t, func(r *rig) {
		r.start()
		reply, err := inbox.NewClient(r.records, "later").Call(r.ctx, []byte("of a later release"))
		r.ok(err)
		r.equal(bytes.Contains(reply, []byte("upgrade")), true)
		r.ingest(mention("m1"))
	})
}

func TestCloseEndsACallThatWaitsInTheInbox(t *testing.T) {
	eachSharedStore(t, func(r *rig, owner *instance) {
		owner.store.set(silent)
		failed := make(chan error)
		go func() {
			_, err := r.Stats(r.ctx)
			failed <- err
		}()
		wait(time.Second)
		r.ok(r.closeWithin(time.Second))
		r.is(<-failed, pipeline.ErrClosed)
		owner.store.set(nil)
	})
}

func TestAnInstanceWithNoHostDeliversNothingAndGivesWay(t *testing.T) {
	simulate(t, func(r *rig) {
		passive := r.open(pipeline.Options{})
		r.instance = passive
		r.ingest(mention("m1"))
		report, err := r.Drain(r.ctx)
		r.ok(err)
		r.equal(report, event.DrainReport{})
		wait(time.Minute)
		r.equal(r.stats().Held, event.Held{Ingress: 1})

		r.start()
		r.instance = passive
		r.ingest(mention("m2"))
		wait(2 * time.Second)
		r.sawTurns("m1 m2")
	})
}

func TestOnTheHostsStorageTheLatestInstanceWinsUntilIngest(t *testing.T) {
	simulate(t, func(r *rig) {
		r.wrap = likeHost
		first := r.start()
		r.ingest(mention("m1"))
		second := r.start()
		wait(time.Minute)
		r.sawTurns("m1")
		_, err := first.Stats(r.ctx)
		r.says(err, "taken over")

		r.instance = first
		r.ingestAs(event.Duplicate, mention("m1"))
		r.ingest(mention("m2"))
		wait(time.Minute)
		r.sawTurns("m1", "m2")
		_, err = second.Stats(r.ctx)
		r.says(err, "taken over")
	})
}

func TestWithNoInboxASecondInstanceIsToldThatTheStoreIsInUse(t *testing.T) {
	simulate(t, func(r *rig) {
		r.wrap = likeFile
		owner := r.start()
		r.start()
		_, err := r.offer(r.instance, mention("m1"))
		r.is(err, storage.ErrLocked)
		owner.kill()
		wait(2 * time.Second)
		r.ingest(mention("m1"))
	})
}

func TestOnABareStoreASecondInstanceWaitsOutTheLease(t *testing.T) {
	simulate(t, func(r *rig) {
		r.wrap = bare
		owner := r.start()
		r.start()
		ctx, cancel := context.WithTimeout(r.ctx, time.Minute)
		defer cancel()
		_, err := r.Stats(ctx)
		r.is(err, context.DeadlineExceeded)

		owner.kill()
		killed := time.Now()
		if r.ingest(mention("m1")); time.Since(killed) > 10*time.Second {
			r.Errorf("the takeover took %v", time.Since(killed))
		}
	})
}

func TestADrainThroughTheInboxHoldsUpNoOtherCall(t *testing.T) {
	simulate(t, func(r *rig) {
		r.set("coalesce.debounce_ms", "0")
		r.open(pipeline.Options{Config: &r.config, Host: r.taking(28 * time.Second), Timer: pipeline.Timer{Disabled: true}})
		wait(time.Second)
		standby := r.start()
		r.ingest(mention("m1"))
		drained := make(chan event.DrainReport)
		go func() {
			report, _ := standby.Drain(r.ctx)
			drained <- report
		}()
		wait(time.Second)
		before := time.Now()
		r.ingest(apart("m2"))
		r.equal(time.Since(before), time.Duration(0))
		r.equal((<-drained).Dispatched, uint64(1))
	})
}
