// Package funnel sums up a replay, and compares two.
package funnel

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// The orders in which dispositions and lanes are shown.
var (
	Dispositions = []event.Disposition{event.Delivered, event.Digest, event.Context, event.Dropped, event.Duplicate, event.Dead}
	Lanes        = []event.Lane{event.LaneInteractive, event.LaneActionable, event.LaneBackground, event.LaneDigest}
)

// A Fate is an outcome as a person would count it.
type Fate struct {
	Disposition event.Disposition `json:"disposition"`
	// Cause is the lane of a delivered event, what sent an event to the digest,
	// or else the outcome's reason.
	Cause string `json:"cause"`
}

// spills are the reasons for which an event goes to the digest.
var spills = []event.Reason{
	event.ReasonRateLimited, event.ReasonHabituated, event.ReasonNoise, event.ReasonLaneOverflow, event.ReasonOverBudget,
}

// FateOf returns the fate of o.
func FateOf(o *event.Outcome) Fate {
	switch {
	case o.Disposition == event.Delivered:
		return Fate{o.Disposition, string(o.Lane)}
	case o.Disposition != event.Digest:
	case slices.Contains(o.Rules, event.RuleSilenced):
		return Fate{o.Disposition, string(event.RuleSilenced)}
	default:
		for _, reason := range slices.Backward(o.Deferred) {
			if slices.Contains(spills, reason) {
				return Fate{o.Disposition, string(reason)}
			}
		}
	}
	return Fate{o.Disposition, string(o.Reason)}
}

func (f Fate) String() string { return string(f.Disposition) + " (" + f.Cause + ")" }

// A Summary is the funnel of one replay.
type Summary struct {
	Events int         `json:"events"`
	Turns  int         `json:"turns"`
	Fates  []FateCount `json:"fates"` // by disposition, and then the commonest first
	Lanes  []LaneCount `json:"lanes"` // all four
}

// A FateCount is the number of events with one fate.
type FateCount struct {
	Fate
	Events int `json:"events"`
}

// A LaneCount is what one lane delivered, and how long after its arrival.
type LaneCount struct {
	Lane     event.Lane `json:"lane"`
	Turns    int        `json:"turns"`
	Events   int        `json:"events"`
	MedianMS uint64     `json:"median_delay_ms"`
	P95MS    uint64     `json:"p95_delay_ms"`
	MaxMS    uint64     `json:"max_delay_ms"`
}

// Summarize counts a replay.
func Summarize(r pipeline.Replayed) Summary {
	fates := map[Fate]int{}
	delays := map[event.Lane][]uint64{}
	for _, e := range r.Events {
		o := e.Outcome
		fates[FateOf(o)]++
		if o.Disposition == event.Delivered || o.Disposition == event.Digest {
			delays[o.Lane] = append(delays[o.Lane], o.AtMS-min(o.AtMS, e.ArrivedMS))
		}
	}
	turns := map[event.Lane]int{}
	for _, t := range r.Turns {
		turns[t.Lane]++
	}

	s := Summary{Events: len(r.Events), Turns: len(r.Turns), Fates: []FateCount{}}
	for _, fate := range slices.SortedFunc(maps.Keys(fates), func(a, b Fate) int {
		return cmp.Or(
			slices.Index(Dispositions, a.Disposition)-slices.Index(Dispositions, b.Disposition),
			fates[b]-fates[a],
			cmp.Compare(a.Cause, b.Cause),
		)
	}) {
		s.Fates = append(s.Fates, FateCount{fate, fates[fate]})
	}
	for _, lane := range Lanes {
		d := delays[lane]
		slices.Sort(d)
		s.Lanes = append(s.Lanes, LaneCount{lane, turns[lane], len(d), percentile(d, 50), percentile(d, 95), percentile(d, 100)})
	}
	return s
}

// Count returns the number of events that ended in d.
func (s Summary) Count(d event.Disposition) (n int) {
	for _, f := range s.Fates {
		if f.Disposition == d {
			n += f.Events
		}
	}
	return n
}

// percentile returns the value at the nearest rank, or zero if there is none.
func percentile(sorted []uint64, p int) uint64 {
	if len(sorted) == 0 {
		return 0
	}
	return sorted[(len(sorted)*p+99)/100-1]
}
