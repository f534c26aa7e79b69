package owner_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func withRaw(raw string, e event.Event) event.Event {
	e.Raw = json.RawMessage(raw)
	return e
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

// refuses checks that a call stores nothing, and that its error has each phrase.
func (r *rig) refuses(want error, events []event.Event, phrases ...string) {
	r.Helper()
	before := r.stats().Accepted
	_, err := r.offer(r.instance, events...)
	r.is(err, want)
	r.says(err, phrases...)
	r.equal(r.stats().Accepted, before)
}

func TestAnEventPastALimitFailsTheWholeCall(t *testing.T) {
	simulate(t, func(r *rig) {
		r.start()
		bad, unkind := mention("bad"), mention("bad")
		unkind.Kind = "shout"
		for _, c := range []struct {
			event   event.Event
			phrases []string
		}{
			{padded(512<<10+1, bad), []string{"events[1]", "512"}},
			{saying(strings.Repeat("x", 20<<20), bad), []string{"events[1]", "512"}},
			{saying(strings.Repeat("\x01", 100<<10), bad), []string{"events[1]", "512"}},
			{withRaw(nested(101), bad), []string{"events[1].raw", "100"}},
			{withRaw(nested(200_000), bad), []string{"events[1].raw", "100"}},
			{withRaw(`"\ud800"`, bad), []string{"events[1].raw", "surrogate"}},
			{withRaw(`1e309`, bad), []string{"events[1].raw"}},
			{withRaw(`{"cut":`, bad), []string{"events[1].raw"}},
			{saying("\xff", bad), []string{"events[1].text", "UTF-8"}},
			{unkind, []string{"events[1].kind"}},
		} {
			r.refuses(pipeline.ErrInvalid, []event.Event{mention("good"), c.event}, c.phrases...)
		}
		r.ingest(padded(512<<10, mention("large")), withRaw(nested(100), mention("deep")), withRaw("1e308", mention("great")))
		r.restart()
		wait(2 * time.Second)
		r.sawTurns("large deep great")
	})
}

func TestOneCallTakesTenThousandEvents(t *testing.T) {
	simulate(t, func(r *rig) {
		r.set("gate.rate_limits", "{}")
		r.start()
		events := series("m", 10_001, mention)
		r.refuses(pipeline.ErrInvalid, events, "events", "10000")
		r.refuses(pipeline.ErrInvalid, slices.Repeat(events, 10), "events", "10000")
		r.ingest(events[:10_000]...)
		wait(time.Minute)
		r.equal(r.stats().Outcomes.Delivered, uint64(10_000))
	})
}

func TestANameHasAtMost512Bytes(t *testing.T) {
	simulate(t, func(r *rig) {
		r.start()
		longest := mention(strings.Repeat("é", 256))
		longest.Source, longest.Conversation, longest.Sender.ID, longest.Thread = longest.ID, longest.ID, longest.ID, new(longest.ID)
		for i := range 5 {
			e := longest
			e.Thread = new(longest.ID)
			*[]*string{&e.ID, &e.Source, &e.Conversation, &e.Sender.ID, e.Thread}[i] += "x"
			r.ingestAs(event.Dropped, e)
		}
		r.ingest(longest)
		wait(2 * time.Second)
		// It is "~" and the base32 of the SHA-256 of the id in full.
		r.equal(r.seen()[0].ID, "~rjso4jaddiivojd6bmzoqjgm24wbr5nbvtox4bkdznca35yx2urq")
	})
}

func TestAFullBacklogRefusesNewEventsUntilThereIsRoom(t *testing.T) {
	for limit, value := range map[string]string{"backlog_events": "3", "backlog_bytes": "3000"} {
		t.Run(limit, func(t *testing.T) {
			simulate(t, func(r *rig) {
				r.set("attention.limits."+limit, value)
				r.answerWith(rejectAll)
				r.start()
				events := series("m", 500, func(id string) event.Event { return padded(1000, mention(id)) })
				r.refuses(pipeline.ErrBacklogFull, events, limit, value)
				r.refuses(pipeline.ErrBacklogFull, events[:4], limit, value)
				r.ingest(events[:3]...)
				r.ingestAs(event.Duplicate, events[:3]...)
				wait(time.Minute)
				r.restart()
				r.refuses(pipeline.ErrBacklogFull, events[3:4], limit) // Dead letters count.
				r.counted(1)(r.PurgeAll(r.ctx))
				r.ingest(events[3:6]...)
			})
		})
	}
}

func TestAHugeCallThatWouldOverfillTheBacklogStoresNothing(t *testing.T) {
	simulate(t, func(r *rig) {
		r.set("attention.limits.backlog_events", "69")
		r.start()
		large := padded(500<<10, mention(""))
		r.refuses(pipeline.ErrBacklogFull, series("m", 70, func(id string) event.Event {
			large.ID = id
			return large
		}), "backlog_events")
	})
}

func TestATurnIsCutToFitAFrameWithItsContext(t *testing.T) {
	simulate(t, func(r *rig) {
		r.start()
		r.ingest(series("c", 18, func(id string) event.Event {
			e := apart(id)
			e.Kind, e.Conversation = event.KindMessage, "room"
			return padded(500<<10, e)
		})...)
		r.ingest(mention("m0"))
		wait(3 * time.Second)
		events := series("m", 18, func(id string) event.Event { return padded(500<<10, mention(id)) })
		r.ingest(events...)
		wait(3 * time.Second)

		turns, delivered := r.seen(), []event.Event{}
		for _, turn := range turns {
			r.fitsAFrame(turn)
			delivered = append(delivered, turn.Events...)
		}
		r.equal(turns[0].Context[len(turns[0].Context)-1].ID, "c18")
		r.equal(ids(delivered[1:]), ids(events))
	})
}

func TestTheLongestRetryDoesNotComeRound(t *testing.T) {
	for _, after := range []uint64{math.MaxUint64, math.MaxInt64, math.MaxInt64/1_000_000 + 1} {
		t.Run(fmt.Sprint(after), func(t *testing.T) {
			simulate(t, func(r *rig) {
				r.answerWith(func(context.Context, event.Turn) (event.Answer, error) {
					return event.Answer{Status: event.StatusRetry, AfterMS: &after}, nil
				})
				r.start()
				r.ingest(mention("m1"))
				wait(time.Minute)
				r.restart()
				wait(time.Minute)
				r.sawTurns("m1")
				r.equal(r.explain(mention("m1")).Waiting.UntilMS > nowMS()+1<<42, true)
			})
		})
	}
}

func TestTheLargestTimesDoNotOverflow(t *testing.T) {
	simulate(t, func(r *rig) {
		r.options.Timer.MaxInterval = math.MaxInt64
		r.start()
		_, err := r.AddSilence(r.ctx, event.Silence{Sender: "muted", UntilMS: math.MaxUint64})
		r.ok(err)
		future, past, muted := apart("future"), apart("past"), apart("muted")
		future.ReceivedAtMS, past.ReceivedAtMS = math.MaxUint64, 0
		r.restart()
		r.ingest(future, past, muted)
		wait(time.Minute)
		r.equal([]uint32{*r.explain(future).Outcome.Score, *r.explain(past).Outcome.Score}, []uint32{75, 70})
		r.equal(r.explain(muted).Outcome.Rules, []event.Rule{event.RuleSilenced})
	})
}
