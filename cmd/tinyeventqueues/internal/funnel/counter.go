package funnel

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/internal/tokencount"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
)

// A Counter sums up a replay as it runs. Of each event it keeps only the delay, which
// exact percentiles need.
type Counter struct {
	fates  map[Fate]int
	delays map[event.Lane][]uint64
	turns  map[event.Lane]int
	rules  []RuleCount
	hits   map[event.Rule]int

	tokens     map[event.Lane]int
	jsonTokens int
}

// NewCounter returns a counter of no events, for a replay with these settings.
func NewCounter(settings config.Attention) *Counter {
	c := &Counter{
		fates: map[Fate]int{}, delays: map[event.Lane][]uint64{}, turns: map[event.Lane]int{},
		hits: map[event.Rule]int{}, tokens: map[event.Lane]int{},
	}
	for _, rule := range settings.Rules {
		c.rules = append(c.rules, RuleCount{Name: rule.Name})
	}
	for _, inhibition := range settings.Inhibit {
		c.rules = append(c.rules, RuleCount{Name: inhibition.Name})
	}
	return c
}

// AddEvent counts an event that has its outcome.
func (c *Counter) AddEvent(e pipeline.ReplayedEvent) {
	o := e.Outcome
	c.fates[FateOf(o)]++
	for _, rule := range o.Rules {
		c.hits[rule]++
	}
	if o.Disposition == event.Delivered || o.Disposition == event.Digest {
		c.delays[o.Lane] = append(c.delays[o.Lane], DelayMS(e))
	}
}

// AddTurn counts a delivery.
func (c *Counter) AddTurn(turn *event.Turn) {
	c.turns[turn.Lane]++
	c.tokens[turn.Lane] += tokencount.Of(turn.Summary)
	bare := *turn
	bare.Summary = ""
	c.jsonTokens += tokencount.Of(string(eventjson.AppendTurn(nil, &bare)))
}

// DelayMS returns the time from an event's arrival to its outcome.
func DelayMS(e pipeline.ReplayedEvent) uint64 {
	return e.Outcome.AtMS - min(e.Outcome.AtMS, e.ArrivedMS)
}

// Summary returns the funnel of what has been counted.
func (c *Counter) Summary() Summary {
	s := Summary{Fates: []FateCount{}, JSONTokens: c.jsonTokens}
	for _, fate := range slices.SortedFunc(maps.Keys(c.fates), func(a, b Fate) int {
		return cmp.Or(compareDispositions(a.Disposition, b.Disposition), c.fates[b]-c.fates[a], cmp.Compare(a.Cause, b.Cause))
	}) {
		s.Fates = append(s.Fates, FateCount{fate, c.fates[fate]})
		s.Events += c.fates[fate]
	}
	for _, lane := range Lanes {
		d := c.delays[lane]
		slices.Sort(d)
		s.Lanes = append(s.Lanes, LaneCount{lane, c.turns[lane], len(d), percentile(d, 50), percentile(d, 95), percentile(d, 100), c.tokens[lane]})
		s.Tokens += c.tokens[lane]
		s.Turns += c.turns[lane]
	}
	for _, rule := range c.rules {
		s.Rules = append(s.Rules, RuleCount{rule.Name, c.hits[event.OwnerRule(rule.Name)]})
	}
	return s
}

func compareDispositions(a, b event.Disposition) int {
	return slices.Index(Dispositions, a) - slices.Index(Dispositions, b)
}

// percentile returns the value at the nearest rank, or zero if there is none.
func percentile(sorted []uint64, p int) uint64 {
	if len(sorted) == 0 {
		return 0
	}
	return sorted[(len(sorted)*p+99)/100-1]
}
