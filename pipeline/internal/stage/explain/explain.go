// Package explain prints what has been recorded about an event. It decides nothing.
package explain

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/ledger"
)

// Settled is an event that has ended.
type Settled struct {
	Ref        event.Ref // empty if its body cannot be read
	Stored     ledger.Outcome
	DeadLetter string
	Cause      string // of its death, in words that are safe to log
}

// Outcome returns the event's outcome.
func (s *Settled) Outcome() event.Outcome {
	stored, history := &s.Stored, &s.Stored.History
	o := event.Outcome{
		Event: s.Ref, Disposition: stored.Disposition, Reason: stored.Reason, AtMS: stored.AtMS, TurnID: stored.TurnID,
		Repeats: uint32(history.Repeats()), Deferred: history.Deferred(), Rules: history.RuleNames(),
	}
	if stored.TurnID != "" {
		o.Lane = stored.Lane.Name()
	}
	if history.Score() >= 0 {
		o.Score = new(uint32(history.Score()))
	}
	return o
}

// Explanation returns the event's outcome together with its history.
func (s *Settled) Explanation() event.Explanation {
	history := &s.Stored.History
	x := event.Explanation{Outcome: new(s.Outcome()), Class: history.Class(), Attempts: s.Stored.Attempts, DeadLetter: s.DeadLetter}
	if history.Score() >= 0 {
		x.Terms = new(history.Terms())
	}
	x.Labels, _ = history.Figure(event.RuleLearned)
	x.Why = Why(x)
	return x
}

// Refusal explains the result of an event that was not accepted.
func Refusal(result event.IngestResult, atMS int64) event.Explanation {
	outcome := ledger.Outcome{Disposition: result.Disposition, Reason: result.Reason, AtMS: uint64(atMS)}
	return (&Settled{Ref: result.Event, Stored: outcome}).Explanation()
}
