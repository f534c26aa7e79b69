// Package funnel sums up a replay, and compares it with another or with a journal.
package funnel

import (
	"slices"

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
	// Cause is the lane of a delivered event, the owner's rule that decided, what
	// sent an event to the digest, or else the outcome's reason.
	Cause string `json:"cause"`
}

// spills are the reasons for which an event goes to the digest.
var spills = []event.Reason{
	event.ReasonRateLimited, event.ReasonHabituated, event.ReasonNoise, event.ReasonLaneOverflow, event.ReasonOverBudget,
}

// FateOf returns the fate of o.
func FateOf(o *event.Outcome) Fate {
	ownerRule := slices.IndexFunc(o.Rules, func(r event.Rule) bool {
		_, ok := r.OwnerName()
		return ok
	})
	switch {
	case o.Disposition == event.Delivered:
		return Fate{o.Disposition, string(o.Lane)}
	case ownerRule >= 0 && (o.Reason == event.ReasonSenderDenied || o.Reason == event.ReasonUnaddressed || slices.Contains(o.Deferred, event.ReasonNoise)):
		return Fate{o.Disposition, string(o.Rules[ownerRule])}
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
	Events int `json:"events"`
	Turns  int `json:"turns"`
	// Tokens estimates what a model pays to read the turns' summaries, and JSONTokens
	// what it would pay to read the turns as JSON without them.
	Tokens     int `json:"tokens"`
	JSONTokens int `json:"json_tokens"`

	Fates []FateCount `json:"fates"`           // by disposition, and then the commonest first
	Lanes []LaneCount `json:"lanes"`           // all four
	Rules []RuleCount `json:"rules,omitempty"` // the owner's, in order
}

// A RuleCount is the number of events that one of the owner's rules decided.
type RuleCount struct {
	Name string `json:"name"`
	Hits int    `json:"hits"`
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
	Tokens   int        `json:"tokens"` // estimated, of the summaries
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
