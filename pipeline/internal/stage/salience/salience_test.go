package salience_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/salience"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

func score(s *salience.Scorer, p *policy.Policy, e *event.Event, rules work.Rules, wall int64) *work.History {
	v := &work.History{Rules: rules}
	s.Score(p, v, e, st.Seed.Source(e.Source), st.At(wall))
	return v
}

func restart(t *testing.T, s *salience.Scorer) *salience.Scorer {
	loaded := salience.New()
	st.Restart(t, st.Tables(s.Tables()), st.Tables(loaded.Tables()))
	return loaded
}

func source(name string) func(*event.Event) { return func(e *event.Event) { e.Source = name } }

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
		{e: st.Message("hi", st.Direct, source("web:a")), score: 100, terms: event.Terms{Source: 50, Direct: 50}},
		{e: st.Message("hi", source("other")), score: 0, terms: event.Terms{Source: -100}},
		{e: st.Message("hi"), wall: 3*st.Minute - 1, score: 23, terms: event.Terms{Age: -2}},
		{e: st.Message("hi"), wall: 1 << 61, score: 5, terms: event.Terms{Age: -20}},
		{e: st.Message("hi", func(e *event.Event) { e.ReceivedAtMS = math.MaxUint64 }), score: 25},
	} {
		v := score(salience.New(), p, c.e, c.rules, c.wall)
		c.terms.Base = 25
		st.Equal(t, fmt.Sprint(*c.e), []any{v.Score(), v.Terms(), v.Rules.Has(work.Keyword)}, []any{c.score, c.terms, c.terms.Keyword > 0})
	}
}

func TestFirstAlarmLetsInOnlyTheFirstOfAKindWithAKeyword(t *testing.T) {
	s, p := salience.New(), st.Policy(t)
	score(s, p, alert("backup failed"), 0, 0)
	for _, step := range []struct {
		text               string
		room, asked, first bool
	}{
		{"disk is fine", true, false, false},
		{"backup failed", true, false, false},
		{"payment 1 failed", false, true, false},
		{"payment 2 failed", true, true, true},
		{"payment 3 failed", true, false, false},
	} {
		e, asked := alert(step.text), false
		first := s.FirstAlarm(p, e, st.Seed.Source(e.Source), st.Skew, func() bool { asked = true; return step.room })
		st.Equal(t, step.text, []bool{asked, first}, []bool{step.asked, step.first})
	}
	st.Equal(t, "repeats of the alarm when it is scored", score(s, p, alert("payment 2 failed"), 0, 0).Repeats(), 0)
}

func TestTheHostIsAskedInsideTheBandAndWithinTheBudget(t *testing.T) {
	band := func(b *config.Borderline) *policy.Policy {
		return st.Policy(t, func(c *config.Config) { c.Pipeline.Salience.Borderline = b })
	}
	s, p := salience.New(), band(&config.Borderline{Low: 30, High: 45, BudgetPerHour: 2})
	st.Equal(t, "29, 45, 30, 44", []bool{s.Ask(p, 29, 0), s.Ask(p, 45, 0), s.Ask(p, 30, 0), s.Ask(p, 44, 0)}, []bool{false, false, true, true})
	s = restart(t, s)
	st.Equal(t, "around the refill", []bool{s.Ask(p, 30, st.Minute-1), s.Ask(p, 30, st.Minute)}, []bool{false, true})
	st.Equal(t, "with no band", salience.New().Ask(band(nil), 30, 0), false)
	st.Equal(t, "with no budget", salience.New().Ask(band(&config.Borderline{Low: 30, High: 45}), 30, 0), false)
}

func TestAClassOverridesTheScore(t *testing.T) {
	p := st.Policy(t)
	for lane, c := range []struct {
		class     event.Class
		low, high int
	}{{"urgent", 70, 100}, {"actionable", 40, 69}, {"fyi", 15, 39}, {"noise", 0, 14}} {
		for _, got := range []work.Lane{
			salience.Lane(p, c.low, ""), salience.Lane(p, c.high, ""), salience.Lane(p, 0, c.class), salience.Lane(p, 100, c.class),
		} {
			st.Equal(t, string(c.class), got, work.Lane(lane))
		}
	}
}
