package funnel

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

var (
	heard   = event.Outcome{Disposition: event.Delivered, Reason: event.ReasonTurn, Lane: event.LaneInteractive}
	ambient = event.Outcome{Disposition: event.Context, Reason: event.ReasonUnaddressed}
	muted   = event.Outcome{
		Disposition: event.Digest, Reason: event.ReasonTurn, Lane: event.LaneDigest,
		Deferred: []event.Reason{event.ReasonScheduledCadence, event.ReasonOverBudget, event.ReasonRetryRequested},
	}
)

// summarize gives the nth outcome a delay of n seconds.
func summarize(turns int, outcomes ...event.Outcome) Summary {
	c := NewCounter(config.Attention{})
	for i, o := range outcomes {
		o.AtMS = uint64(5000 + 1000*(i+1))
		c.AddEvent(pipeline.ReplayedEvent{Explanation: event.Explanation{Outcome: &o}, ArrivedMS: 5000})
	}
	for range turns {
		c.AddTurn(&event.Turn{Lane: event.LaneInteractive, Summary: "one two three"})
	}
	return c.Summary()
}

func TestSummarize(t *testing.T) {
	silenced := muted
	silenced.Rules = []event.Rule{event.RuleSilenced}
	got := summarize(2, ambient, heard, heard, heard, silenced, muted, muted)
	want := Summary{
		Events: 7, Turns: 2, Tokens: 6, JSONTokens: 48,
		Fates: []FateCount{
			{Fate{event.Delivered, "interactive"}, 3}, {Fate{event.Digest, "over_budget"}, 2},
			{Fate{event.Digest, "silenced"}, 1}, {Fate{event.Context, "unaddressed"}, 1},
		},
		Lanes: []LaneCount{
			{event.LaneInteractive, 2, 3, 3000, 4000, 4000, 6}, {Lane: event.LaneActionable},
			{Lane: event.LaneBackground}, {event.LaneDigest, 0, 3, 6000, 7000, 7000, 0},
		},
	}
	if diff := cmp.Diff(want, got); diff != "" || got.Count(event.Digest) != 3 {
		t.Errorf("%d in the digest\n%s", got.Count(event.Digest), diff)
	}
}

func TestCompare(t *testing.T) {
	before, after := []event.Outcome{ambient, heard, heard, heard}, []event.Outcome{heard, muted, heard, muted}
	comparer := Comparer{KeepChanges: true}
	for i := range before {
		comparer.Add(Change{i, &before[i], &after[i]}, Example{Excerpt: "abcd"[i : i+1]})
	}
	c := comparer.Comparison(summarize(3, before...), summarize(2, after...))
	moves := c.Moves
	if c.TurnsAdded != -1 || c.TokensAdded != -3 || len(c.Changes) != 3 || len(moves) != 2 {
		t.Fatalf("got %+v", c)
	}
	if m := moves[0]; m.From.String() != "delivered (interactive)" || m.To.String() != "digest (over_budget)" || m.Examples[1].Excerpt != "d" {
		t.Errorf("the largest move is %+v", m)
	}
}
