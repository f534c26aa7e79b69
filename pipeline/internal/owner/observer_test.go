package owner_test

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/journal"
)

const secret = "the safe opens with rosebud"

// logging gives the pipeline a debug log. Read it after a stop.
func (r *rig) logging() *strings.Builder {
	var log strings.Builder
	r.options.Logger = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	return &log
}

// fates returns events that end delivered, as context and dropped.
func fates() []event.Event {
	chatter := saying(secret, apart("chatter"))
	chatter.Kind = event.KindMessage
	return []event.Event{saying(secret, mention("asked")), chatter, saying(secret, echo("echo"))}
}

func TestTheSinkHearsEachOutcomeOnceItIsDurable(t *testing.T) {
	simulate(t, func(r *rig) {
		began, events := nowMS(), fates()
		r.start().store.set(failCommit(1, false))
		_, err := r.offer(r.instance, events...)
		r.is(err, errDisk)
		r.equal(len(r.ended()), 0)

		r.ingest(events...)
		wait(time.Minute)
		r.equal(r.ended(), []event.Outcome{
			{Event: events[1].Ref(), Disposition: event.Context, Reason: event.ReasonUnaddressed, AtMS: began},
			{Event: events[2].Ref(), Disposition: event.Dropped, Reason: event.ReasonSelfEcho, AtMS: began},
			{
				Event: events[0].Ref(), Disposition: event.Delivered, Reason: event.ReasonTurn, AtMS: began + 2000,
				TurnID: "turn/interactive/room//channel:chat/asked", Lane: event.LaneInteractive, Score: new(uint32(75)),
			},
		})
	})
}

func TestTheLogHasIDsAndReasonsAndNoText(t *testing.T) {
	simulate(t, func(r *rig) {
		log := r.logging()
		r.answerWith(func(_ context.Context, turn event.Turn) (event.Answer, error) {
			if e := turn.Events[0]; e.ID == "refused" && turn.Attempt == 1 {
				panic(e.Text)
			} else if e.ID == "refused" {
				return event.Answer{Status: event.StatusRejected, Detail: e.Text}, nil
			}
			return accept, nil
		})
		r.start()
		r.ingest(append(fates(), saying(secret, apart("refused")))...)
		wait(time.Minute)
		r.stop()
		for phrase, want := range map[string]bool{
			"event_id=chatter disposition=context reason=unaddressed": true,
			"event_id=echo disposition=dropped reason=self_echo":      true,
			"event_id=refused disposition=dead reason=host_rejected":  true,
			"the host panicked": true,
			"asked":             false,
			"rosebud":           false,
		} {
			if strings.Contains(log.String(), phrase) != want {
				r.Errorf("want %q in the log: %v\n%s", phrase, want, log)
			}
		}
	})
}

func TestAPanicInTheSinkLosesNoOtherOutcome(t *testing.T) {
	simulate(t, func(r *rig) {
		r.options.OnOutcome = func(o event.Outcome) {
			r.recordOutcome(o)
			panic(secret)
		}
		r.start()
		r.ingest(fates()...)
		wait(time.Minute)
		r.equal(len(r.ended()), 3)
	})
}

// A brokenLog panics when asked about debug lines, and when given any other.
type brokenLog struct{ slog.Handler }

func (l brokenLog) Enabled(ctx context.Context, level slog.Level) bool {
	return level > slog.LevelDebug || l.Handler.Enabled(ctx, level)
}

func TestAPanicInTheLoggerStopsNothing(t *testing.T) {
	simulate(t, func(r *rig) {
		r.options.Logger = slog.New(brokenLog{})
		r.start().store.set(failCommit(1, false))
		_, err := r.offer(r.instance, fates()...)
		r.is(err, errDisk)
		r.ingest(fates()...)
		wait(time.Minute)
		r.equal(len(r.ended()), 3)
	})
}

func TestAPanicInTheStoreIsAnError(t *testing.T) {
	simulate(t, func(r *rig) {
		log := r.logging()
		r.start().store.set(func(context.Context, bool, func() error) error { panic(secret) })
		_, err := r.offer(r.instance, mention("m1"))
		r.says(err, "panic")
		r.store.set(nil)
		r.ingest(mention("m1"))
		wait(time.Minute)
		r.sawTurns("m1")
		r.stop()
		r.equal(strings.Contains(err.Error()+log.String(), secret), false)
	})
}

func TestTheJournalHasTheTrafficAndItsExplanations(t *testing.T) {
	simulate(t, func(r *rig) {
		r.options.Journal = r.TempDir()
		r.start()
		events, invalid := fates(), mention("invalid")
		invalid.Conversation = ""
		r.ingest(events...)
		r.ingestAs(event.Dropped, invalid)
		wait(time.Minute)
		r.ingestAs(event.Duplicate, events[0])
		want := r.explain(events[0])
		r.stop()

		arrivals, _, err := journal.Traffic(r.options.Journal, nil)
		r.ok(err)
		var traffic []event.Event
		for e, err := range arrivals {
			r.ok(err)
			traffic = append(traffic, e)
		}
		r.equal(ids(traffic), []string{"asked", "chatter", "echo", "invalid", "asked"})
		got, _, err := journal.Explain(r.options.Journal, events[0].Ref())
		r.ok(err)
		r.equal(got, want)
		got, _, err = journal.Explain(r.options.Journal, invalid.Ref())
		r.ok(err)
		r.equal(got.Outcome.Reason, event.ReasonInvalidEnvelope)
	})
}

func TestAJournalThatCannotBeKeptIsOnlyLogged(t *testing.T) {
	simulate(t, func(r *rig) {
		log := r.logging()
		r.options.Journal = filepath.Join(r.TempDir(), "a file")
		r.ok(os.WriteFile(r.options.Journal, nil, 0o600))
		r.start()
		r.ingest(fates()...)
		wait(time.Minute)
		r.sawTurns("asked")
		r.stop()
		r.equal(strings.Contains(log.String(), "journal"), true)
	})
}

func TestAPanicInTheStoreStaysOffTheCallersGoroutine(t *testing.T) {
	simulate(t, func(r *rig) {
		r.populate()
		r.start()
		standby, broken := r.open(r.options), &tap{Store: r.records}
		for _, store := range []*tap{standby.store, broken} {
			store.set(func(_ context.Context, commit bool, call func() error) error {
				if commit || store == broken {
					panic(secret)
				}
				return call()
			})
		}
		_, opening := pipeline.Open(r.ctx, broken, r.options)
		_, checking := pipeline.Check(r.ctx, broken)
		_, migrating := pipeline.Migrate(r.ctx, broken, r.records)
		_, forwarding := standby.Stats(r.ctx)
		for _, err := range []error{opening, checking, migrating, forwarding} {
			r.says(err, "panic")
			r.equal(strings.Contains(err.Error(), secret), false)
		}
	})
}
