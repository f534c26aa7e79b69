package work_test

import (
	"math"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

func TestAHistoryKeepsEachReasonOnceAndInOrder(t *testing.T) {
	for seed := range uint64(50) {
		var v, loaded work.History
		var want []event.Reason
		for _, i := range st.Random(seed).Perm(len(deferrals)) {
			want = append(want, deferrals[i])
			v.Defer(deferrals[i])
			v.Defer(want[0])
		}
		st.Must(t, new(record.Coder).Decode(new(record.Coder).Encode(&v), &loaded))
		st.Equal(t, "Deferred", loaded.Deferred(), want)
	}
}

func TestSpilledIsTheLastReasonThatLeadsToTheDigest(t *testing.T) {
	var v work.History
	for _, step := range [][2]event.Reason{
		{"scheduled_cadence", "noise"}, {"rate_limited", "rate_limited"}, {"over_budget", "over_budget"}, {"retry_requested", "over_budget"},
	} {
		v.Defer(step[0])
		st.Equal(t, "Spilled after "+string(step[0]), v.Spilled(), step[1])
	}
}

func TestAHistoryHoldsTheExtremes(t *testing.T) {
	var v work.History
	st.Equal(t, "the score before scoring", v.Score(), -1)
	terms := event.Terms{Base: 100, Source: -100, Addressed: 99, Direct: 98, KnownContact: 97, Keyword: 96, Age: -99}
	v.SetScore(0, terms, 1<<20)
	v.SetClass("not the contract's")
	st.Equal(t, "the history", []any{v.Score(), v.Terms(), v.Repeats(), v.Class()}, []any{0, terms, math.MaxUint16, event.Class("")})
}

func TestTimesDoNotOverflow(t *testing.T) {
	c := work.Clock{Now: 1500, Wall: 1000}
	st.Equal(t, "FromWall", c.FromWall(1200), 1700)
	st.Equal(t, "ToWall", c.ToWall(1700), 1200)
	st.Equal(t, "ToWall before the epoch", c.ToWall(0), 0)
	st.Equal(t, "Wait", work.Wait(5), 5)
	if far := c.FromWall(math.MaxInt64) + 2*work.Wait(math.MaxUint64); far < 1<<50 {
		t.Errorf("the longest waits end at %d", far)
	}
}
