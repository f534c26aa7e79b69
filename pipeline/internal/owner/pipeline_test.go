package owner_test

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestOpenRefusesBadOptionsAndWritesNothing(t *testing.T) {
	simulate(t, func(r *rig) {
		_, err := pipeline.Open(r.ctx, r.records, pipeline.Options{Config: &config.Config{}})
		r.says(err, "version")
		for _, timer := range []pipeline.Timer{{MinInterval: -1}, {MinInterval: time.Minute, MaxInterval: time.Second}} {
			_, err = pipeline.Open(r.ctx, r.records, pipeline.Options{Timer: timer})
			r.is(err, pipeline.ErrInvalid)
		}
		r.equal(len(r.stored(r.records)), 0)
	})
}

func TestOpenFailsOnAStoreThatDoesNotAnswer(t *testing.T) {
	simulate(t, func(r *rig) {
		store := &tap{Store: r.records}
		store.set(silent)
		_, err := pipeline.Open(r.ctx, store, r.options)
		r.is(err, context.DeadlineExceeded)
		r.says(err, "storage: ")
	})
}

func TestARefusedConfigurationLeavesTheOldOne(t *testing.T) {
	simulate(t, func(r *rig) {
		r.start()
		bad := r.config.Clone()
		bad.Pipeline.Gate.Groups, bad.Pipeline.Digest.MaxItems = false, 0
		r.says(r.Configure(r.ctx, bad), "pipeline config: digest.max_items")
		r.ingest(mention("m1"))
		wait(2 * time.Second)
		r.sawTurns("m1")
	})
}

func TestConfigureIsNotStored(t *testing.T) {
	simulate(t, func(r *rig) {
		r.start()
		closed := r.config.Clone()
		closed.Pipeline.Gate.Groups = false
		r.ok(r.Configure(r.ctx, closed))
		r.ingest(mention("m1"))
		r.restart()
		r.ingest(mention("m2"))
		wait(2 * time.Second)
		r.sawTurns("m2")
	})
}

func TestOneCallHasAResultForEachEventInOrder(t *testing.T) {
	simulate(t, func(r *rig) {
		r.start()
		r.ingest()
		m1, nameless := mention("m1"), mention("")
		results, err := r.offer(r.instance, m1, nameless, m1)
		r.ok(err)
		r.equal(results, []event.IngestResult{
			{Event: m1.Ref(), Disposition: event.Accepted, AckPlatform: true},
			{Event: nameless.Ref(), Disposition: event.Dropped, Reason: event.ReasonInvalidEnvelope, AckPlatform: true},
			{Event: m1.Ref(), Disposition: event.Duplicate, Reason: event.ReasonDuplicate, AckPlatform: true},
		})
	})
}

func elaborate() event.Event {
	return event.Event{
		ID: "m1", Source: "channel:chat", Conversation: "room", Thread: new("t"), Kind: event.KindReply, Addressed: true, Direct: true,
		Sender: event.Sender{ID: "ana", Display: "Ána", Bot: true}, Text: "a\x00b <c> \u2028 😀", Target: "m0", Group: "g",
		Media: []event.Media{{Kind: "image", URI: "file:a.png", MIME: "image/png"}}, ReceivedAtMS: nowMS(),
		Raw:    json.RawMessage(`{"n":12345678901234567890123,"x":1.50,"list":[null]}`),
		RawRef: &event.PayloadRef{URI: "blob:1", ContentType: "text/plain", Size: new(uint64(0))},
	}
}

func scribble(e *event.Event) {
	*e.Thread, e.Media[0].URI, e.Raw[2], *e.RawRef.Size = "changed", "changed", 'X', 7
}

func TestAnEventComesBackWholeWhateverItsHoldersDoToIt(t *testing.T) {
	simulate(t, func(r *rig) {
		want, sent, calls := elaborate(), elaborate(), 0
		r.answerWith(func(_ context.Context, turn event.Turn) (event.Answer, error) {
			r.mu.Lock()
			defer r.mu.Unlock()
			calls++
			r.equal(turn.Events, []event.Event{want})
			scribble(&turn.Events[0])
			return event.Answer{Status: event.StatusRetry}, nil
		})
		r.start()
		r.ingest(sent)
		scribble(&sent)
		wait(2 * time.Second)
		r.restart()
		wait(3 * time.Second)
		r.equal(calls, 3)
	})
}

func TestConcurrentCallersShareACommit(t *testing.T) {
	simulate(t, func(r *rig) {
		r.start().store.set(func(_ context.Context, _ bool, call func() error) error {
			time.Sleep(10 * time.Millisecond)
			return call()
		})
		before, began := r.store.commits.Load(), time.Now()
		done := make(chan error)
		for _, e := range series("m", 100, apart) {
			go func() {
				_, err := r.offer(r.instance, e)
				done <- err
			}()
		}
		for range 100 {
			r.ok(<-done)
		}
		if commits := r.store.commits.Load() - before; commits > 2 || time.Since(began) < 10*time.Millisecond {
			r.Errorf("100 callers took %d commits and %v", commits, time.Since(began))
		}
	})
}

func TestACallEndsWithItsContext(t *testing.T) {
	simulate(t, func(r *rig) {
		thaw := make(chan struct{})
		r.start().store.set(frozenUntil(thaw))
		for _, call := range []func(context.Context) error{
			func(ctx context.Context) error { _, err := r.Stats(ctx); return err },
			func(ctx context.Context) error { _, err := r.Ingest(ctx, mention("m1")); return err },
		} {
			ctx, cancel := context.WithTimeout(r.ctx, time.Second)
			r.is(call(ctx), context.DeadlineExceeded)
			r.is(call(ctx), context.DeadlineExceeded)
			cancel()
		}
		close(thaw)
		r.equal(r.stats().Accepted, uint64(0))
	})
}

func TestStatsNamesTheSixQueuesInOrder(t *testing.T) {
	simulate(t, func(r *rig) {
		r.start()
		r.equal(r.stats().Queues, []event.QueueDepth{
			{Queue: "teq.ingress"}, {Queue: "teq.lane.interactive"}, {Queue: "teq.lane.actionable"},
			{Queue: "teq.lane.background"}, {Queue: "teq.lane.digest"}, {Queue: "teq.dead"},
		})
	})
}

func TestASilenceNeedsSomethingToMatchAndATimeToCome(t *testing.T) {
	simulate(t, func(r *rig) {
		r.start()
		for _, s := range []event.Silence{{UntilMS: nowMS() + 1000}, {Sender: "bob", UntilMS: nowMS() - 1}} {
			_, err := r.AddSilence(r.ctx, s)
			r.is(err, pipeline.ErrInvalid)
		}
		added, err := r.AddSilence(r.ctx, event.Silence{Sender: "bob", UntilMS: nowMS() + 1000, Comment: "on holiday"})
		r.ok(err)
		r.restart()
		listed, err := r.Silences(r.ctx)
		r.ok(err)
		r.equal(listed, []event.Silence{added})
		wait(time.Second)
		listed, err = r.Silences(r.ctx)
		r.ok(err)
		r.equal(listed, []event.Silence{})
	})
}
