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

func TestDigestReasonIsTheLastReasonThatLeadsToTheDigest(t *testing.T) {
	var v work.History
	for _, step := range [][2]event.Reason{
		{"scheduled_cadence", "noise"}, {"rate_limited", "rate_limited"}, {"over_budget", "over_budget"}, {"retry_requested", "over_budget"},
	} {
		v.Defer(step[0])
		st.Equal(t, "DigestReason after "+string(step[0]), v.DigestReason(), step[1])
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

func TestAnyRuleCanBeNotedByName(t *testing.T) {
	var h, same work.History
	for _, history := range []*work.History{&h, &same} {
		history.NoteFigure("learned", 12)
		for _, rule := range []event.Rule{"rule:bots", "", "silenced", "learned", "rule:bots"} {
			history.Note(rule)
		}
	}
	st.Equal(t, "RuleNames", h.RuleNames(), []event.Rule{"silenced", "learned", "rule:bots"})
	st.Equal(t, "equal histories compare equal", h == same, true)
	copied := h
	copied.Note("later")
	st.Equal(t, "the original after a note on its copy", h, same)
	figure, noted := copied.Figure("learned")
	st.Equal(t, "Figure", []any{figure, noted}, []any{uint32(12), true})
}

func TestALaneIsNamedOnlyOnceItIsSet(t *testing.T) {
	var h work.History
	_, named := h.NamedLane()
	st.Equal(t, "named at first", named, false)
	h.SetLane(work.Interactive)
	lane, named := h.NamedLane()
	st.Equal(t, "NamedLane", []any{lane, named}, []any{work.Interactive, true})
}

func TestSumIsClamped(t *testing.T) {
	st.Equal(t, "three sums", []int{
		work.Sum(event.Terms{Base: 25, Keyword: 20, Age: -3}), work.Sum(event.Terms{Source: -1}), work.Sum(event.Terms{Base: 99, Direct: 2}),
	}, []int{42, 0, 100})
}
