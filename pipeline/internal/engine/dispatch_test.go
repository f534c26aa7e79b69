package engine

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/explain"
)

func TestFirstAlarmIsPromptWhetherOrNotItFindsAToken(t *testing.T) {
	for _, pause := range []int64{0, 2000} {
		r := newRig(t, nil)
		for i := range 40 {
			r.ingest(everything, alert(fmt.Sprint(i), "ops", fmt.Sprint("heartbeat ", i)))
		}
		r.wall += pause // the time in which the sender's bucket gains one token
		r.ingest(everything, alert("alarm", "ops", "payment failed"))
		r.answer(event.StatusAccepted)
		o := r.ended["alarm"]
		r.want(fmt.Sprint("after ", pause), []any{o.Disposition, o.Lane, o.Rules}, "[delivered actionable [keyword reserve]]")
	}
}

func TestTurnIsCutToFitAFrameAndKeepsItsOrderOverARestart(t *testing.T) {
	r := newRig(t, func(c *config.Config) { c.Pipeline.Coalesce.DebounceMS = 1000 })
	large := strings.Repeat("x", 500<<10)
	r.ingest(everything, aside("old", "c", large), aside("new", "c", "brief"))
	var events []event.Event
	for i := range 17 {
		events = append(events, direct(fmt.Sprint(i), "c", string(rune('a'+i))+large[1:]))
	}
	r.ingest(everything, events...)
	r.Answered(r.calls[0].ID, Reply{NoHost: true})
	r.calls = nil
	r.advance(0)
	r.restart()
	r.advance(100)

	// Each text is in its turn twice: in its event, and in the summary.
	for _, want := range []string{"[[0 1 2 3 4 5] [new] 1]", "[[6 7 8 9] [] 1]", "[[10 11 12 13 14 15] [] 1]", "[[16] [] 1]"} {
		turn := r.answer(event.StatusAccepted)[0]
		r.want("turn", []any{ids(turn.Events), ids(turn.Context), turn.Attempt}, want)
		if size := len(eventjson.AppendTurn(nil, &turn)); size > 8<<20 || len(turn.Summary) < len(turn.Events)*len(large) {
			t.Errorf("the turn has %d bytes, and its summary %d", size, len(turn.Summary))
		}
	}
}

func TestTurnThatKillsTheHostDiesAlone(t *testing.T) {
	r := newRig(t, nil)
	r.ingest(everything, direct("poison", "a", "x"), direct("innocent", "b", "y"))
	for range 20 {
		if len(r.calls) > 0 && r.calls[0].Turn.Events[0].ID == "poison" {
			r.want("attempt", r.calls[0].Turn.Attempt, 1)
			r.restart()
		}
		r.answer(event.StatusAccepted)
		r.advance(1000)
	}
	r.want("poison", r.ended["poison"].Disposition, event.Dead)
	r.want("innocent", r.ended["innocent"].Disposition, event.Delivered)
}

func TestHugeMovesFitTheSmallestStore(t *testing.T) {
	r := newRig(t, func(c *config.Config) {
		unlimited(c)
		c.Pipeline.Digest.MaxItems = 10_000
		c.Pipeline.Lanes.Background.Budget = &config.Budget{MaxTurns: 1, BacklogTicks: 1, DegradeDebounceMS: 1}
	})
	r.ingest(everything, alert("first", "a", ""))
	events := make([]event.Event, 12_000)
	for i := range events {
		events[i] = alert(fmt.Sprint(i), "b", "")
	}
	r.ingest(everything, events...)
	r.ingest(everything, alert("last", "c", ""))
	for range 3 {
		r.advance(600_000)
		r.answer(event.StatusAccepted)
	}
	r.restart()
	r.want("outcomes", r.state.Stats().Outcomes, event.OutcomeCounts{Delivered: 2, Digest: 12_000})
	r.want("the reasons", r.explain("5").Outcome.Deferred, "[scheduled_cadence over_budget]")
}

func TestACheckpointOfLongRejectionsFitsTheSmallestStore(t *testing.T) {
	r := newRig(t, func(c *config.Config) {
		unlimited(c)
		c.Pipeline.Lanes.Interactive.Concurrency, c.Pipeline.Lanes.Interactive.MaxBacklog = 1024, 2000
	})
	for i := range 1300 {
		r.ingest(everything, direct(fmt.Sprint(i), fmt.Sprint(i), ""))
		r.Answered(r.calls[i].ID, Reply{Answer: event.Answer{Status: event.StatusRejected, Detail: strings.Repeat("x", 4096)}})
	}
	for i, first := 0, r.state.root.log.Next; r.state.root.log.First < first; i++ {
		r.ingest(everything, aside(fmt.Sprint("aside", i), "c", ""))
	}
	r.restart()
	r.want("dead", r.state.Stats().Outcomes.Dead, 1300)
}

func TestQuietHoursMarkAHugeEntryAPartAtATime(t *testing.T) {
	r := newRig(t, func(c *config.Config) {
		unlimited(c)
		c.Attention.QuietHours = []config.QuietHours{{From: "08:05", To: "09:00", Lanes: []event.Lane{event.LaneBackground}}}
	})
	events := make([]event.Event, 75_000)
	for i := range events {
		events[i] = alert(fmt.Sprint(i), "c", "")
	}
	r.ingest(everything, events...)
	r.advance(600_000)
	last := r.explain("74999")
	r.want("the last event", []any{last.Outcome.Rules, last.Waiting.UntilMS}, []any{"[quiet_hours]", r.wall + 3_000_000})
}

func TestExplainSaysWhereAnEventWaits(t *testing.T) {
	r := newRig(t, func(c *config.Config) {
		c.Pipeline.Coalesce.DebounceMS = 1000
		c.Attention.QuietHours = []config.QuietHours{{From: "08:01", To: "09:00", Lanes: []event.Lane{event.LaneInteractive}}}
	})
	r.options.Classifies = true
	start := r.wall // 08:00 UTC
	waits := func(id string, place event.Place, in int64, disposition event.Disposition) {
		t.Helper()
		x, until := r.explain(id), uint64(0)
		if in > 0 {
			until = uint64(start + in)
		}
		r.want(id, []any{*x.Waiting, x.Outcome.Disposition}, []any{event.Waiting{Place: place, UntilMS: until}, disposition})
		if !strings.HasSuffix(x.Why, explain.Why(event.Explanation{Outcome: new(event.Outcome), Waiting: x.Waiting})) {
			t.Errorf("%s: %q", id, x.Why)
		}
	}
	muted := alert("muted", "m", "x")
	muted.Sender.ID = "noisy"
	r.policy.Salience.Borderline.High = 46
	r.ingest(Input{}, direct("dm", "d", "hi"), alert("routine", "r", "backup done"), muted, alert("borderline", "k", "it failed"))
	waits("dm", event.PlaceIngress, 0, event.Accepted)
	if _, err := r.state.Silencer.Add(event.Silence{Sender: "noisy", UntilMS: uint64(start + 1)}); err != nil {
		t.Fatal(err)
	}
	r.advance(0)
	waits("dm", event.PlaceBuffer, 1000, event.Accepted)
	waits("muted", event.PlaceDigest, 600_000, event.Deferred)
	r.advance(1000)
	waits("dm", event.PlaceHost, 0, event.Accepted)
	waits("routine", event.PlaceCadence, 600_000, event.Deferred)
	waits("borderline", event.PlaceClassify, 0, event.Accepted)
	r.answer(event.StatusRetry)
	waits("dm", event.PlaceLane, 2000, event.Deferred)
	r.advance(60_000)
	waits("dm", event.PlaceLane, 3_600_000, event.Deferred)
	r.want("an unknown event", r.explain("nothing").Outcome == nil, true)
}

func TestAPersonsTurnWaitsForNoGatheringAndNoLongStep(t *testing.T) {
	r := newRig(t, func(c *config.Config) {
		unlimited(c)
		lane := &c.Pipeline.Lanes.Background
		lane.Cadence, lane.Budget, lane.Concurrency, lane.MaxBacklog = nil, nil, 1024, 5000
		c.Attention.Allowance.Turns = 0
	})
	alerts := make([]event.Event, 2000)
	for i := range alerts {
		alerts[i] = alert(fmt.Sprint(i), fmt.Sprint(i), "")
	}
	r.ingest(stagesOnly, alerts...)
	r.ingest(Input{Stages: true, Dispatch: true, UrgentOnly: true}, direct("dm", "c", ""))
	r.want("turns while gathering", len(r.calls), 1)
	r.want("its events", ids(r.calls[0].Turn.Events), "[dm]")

	effects, err := r.Step(context.Background(), r.wall, everything)
	r.want("one step", []any{err, len(effects.Calls) > 100, len(effects.Calls) < 500, effects.More}, "[<nil> true true true]")
}
