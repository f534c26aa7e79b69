package salience_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/salience"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

func TestScore(t *testing.T) {
	p := st.Policy(t, func(c *config.Config) {
		c.Pipeline.Salience.KnownContacts, c.Pipeline.Sources[4].Weight = []string{"channel:irc/bo"}, -100
	})
	for _, c := range []struct {
		e     *event.Event
		rules work.Rules
		wall  int64
		score int
		terms event.Terms
	}{
		{e: st.Message("hi"), score: 25},
		{e: st.Message("hi", st.Kind(event.KindMention)), score: 75, terms: event.Terms{Addressed: 50}},
		{e: st.Message("hi"), rules: work.FollowUp, score: 75, terms: event.Terms{Addressed: 50}},
		{e: st.Message("hi", st.From("bo")), score: 40, terms: event.Terms{KnownContact: 15}},
		{e: st.Message("URGENT: it failed"), score: 45, terms: event.Terms{Keyword: 20}},
		{e: st.Message("hi", st.Direct, st.Source("web:a")), score: 100, terms: event.Terms{Source: 50, Direct: 50}},
		{e: st.Message("hi", st.Source("other")), score: 0, terms: event.Terms{Source: -100}},
		{e: st.Message("hi"), wall: 3*st.Minute - 1, score: 23, terms: event.Terms{Age: -2}},
		{e: st.Message("hi"), wall: 1 << 61, score: 15, terms: event.Terms{Age: -10}},
		{e: st.Message("hi", st.Direct, st.Source("web:a")), wall: st.Hour, score: 100, terms: event.Terms{Source: 50, Direct: 50, Age: -20}},
		{e: st.Message("it failed"), wall: st.Hour, score: 45, terms: event.Terms{Keyword: 20}},
		{e: st.Message("0 failed"), score: 25},
		{e: st.Message("hi", func(e *event.Event) { e.ReceivedAtMS = math.MaxUint64 }), score: 25},
	} {
		f := st.Facts(p, c.e, c.wall)
		v := f.History
		v.Rules = c.rules
		decide.Score([]decide.Decider{salience.Weigh, salience.WeighLateness}, f)
		c.terms.Base = 25
		st.Equal(t, fmt.Sprint(*c.e), []any{v.Score(), v.Terms(), v.Rules.Has(work.Keyword)}, []any{c.score, c.terms, c.terms.Keyword > 0})
	}
}

// laneOf returns the lane of an event that is alone in its batch.
func laneOf(p *policy.Policy, score int, class event.Class) work.Lane {
	f := st.Facts(p, st.Message(""), 0)
	f.History.SetScore(score, event.Terms{}, 0)
	f.History.SetClass(class)
	f.Batch.Lane = work.DigestLane
	salience.ChooseLane(f)
	return f.Batch.Lane
}

func TestAClassOverridesTheScore(t *testing.T) {
	p := st.Policy(t)
	for lane, c := range []struct {
		class     event.Class
		low, high int
	}{{"urgent", 70, 100}, {"actionable", 40, 69}, {"fyi", 15, 39}, {"noise", 0, 14}} {
		for _, got := range []work.Lane{
			laneOf(p, c.low, ""), laneOf(p, c.high, ""), laneOf(p, 0, c.class), laneOf(p, 100, c.class),
		} {
			st.Equal(t, string(c.class), got, work.Lane(lane))
		}
	}
}

func TestALowScoreGoesToTheDigestUnlessARuleNamedALane(t *testing.T) {
	for batch, want := range map[decide.Batch]decide.Decision{
		{Lane: work.DigestLane}:                 decide.Digest(event.ReasonNoise),
		{Lane: work.DigestLane, Repeated: true}: decide.Digest(event.ReasonHabituated),
		{Lane: work.Background, Named: true}:    decide.Pass,
	} {
		f := st.Facts(st.Policy(t), st.Message(""), 0)
		f.History.SetScore(0, event.Terms{}, 0)
		f.Batch = batch
		st.Equal(t, fmt.Sprint(batch), salience.ChooseLane(f), want)
	}
}
