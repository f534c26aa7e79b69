// Package decide is the seam between the engine and the rules of attention.
//
// A rule is a [Decider]. It looks at the [Facts] about one event, and passes,
// adjusts the score, or gives a [Decision]. The engine runs a [List] of them,
// records what they decide in the event's history, and moves the event. So a
// rule never touches a queue.
package decide

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keyindex"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/analysis"
)

// A Decider is one rule. It may keep state of its own in tables. It returns
// [Pass] to leave the event to the deciders after it.
type Decider func(*Facts) Decision

// A List is every decider, in order, by the moment at which it runs. The first
// decision about an event stands.
type List struct {
	// Arrival runs on each event as it leaves ingress. It drops what is unwanted,
	// and works out whether the event is meant for the agent.
	Arrival []Decider
	// Admission runs next, and decides whether the event joins its sender's buffer.
	// An album is admitted as a whole, once all of it has arrived.
	Admission []Decider
	// Scoring runs on each event of a buffer that is due. All of these deciders
	// run, even after a decision, so that each of them remembers every event.
	Scoring []Decider
	// Routing runs once for a scored batch, on the event with the highest score.
	// Its decision is for the whole batch: the digest, or a lane.
	Routing []Decider
}

// Facts is what a decider knows about an event. It is valid only during the call.
type Facts struct {
	Policy *policy.Policy
	Clock  work.Clock
	Event  *event.Event // with its edits applied; do not change it
	Key    keyindex.Key // of the event's source and id
	Names  work.Names
	// Analysis is that of Event. It keeps what has been worked out from the text.
	Analysis *analysis.Analysis
	// History is the event's record so far. A decider that acts on the event without
	// deciding about it notes its rule here.
	History *work.History

	// Heard says that the event is meant for the agent. A decider of Arrival sets
	// it for an event that does not say so itself.
	Heard bool
	// InBurst says that the sender has an open buffer, in this thread, that is
	// meant for the agent. It is set for Arrival and Admission.
	InBurst bool

	// Terms are the parts of the score, which the deciders of Scoring fill in.
	Terms event.Terms
	// Repeats counts the events like this one that came before it, and Decays the
	// times that the score is lowered for them.
	Repeats, Decays int
	// Decided says that an earlier decider of Scoring has given a decision.
	Decided bool

	// Batch is set for Routing.
	Batch Batch
}

// Batch is what the deciders of Routing know about the whole of a batch.
type Batch struct {
	Rules    work.Rules // those that acted on any of its events
	Repeated bool       // some event is a repeat
	// Lane is the lane that the batch is heading for, which a decider may change.
	// It starts as the most urgent that a rule named for any event, or as the digest.
	Lane work.Lane
	// Named says that a rule named a lane for some event.
	Named bool
	// SharedThread, if a decider sets it, is the thread of a turn that the batch is to
	// share with those of other threads. That turn waits for more until SharedUntil.
	SharedThread uint64
	SharedUntil  int64
}

// Score returns the score as it stands: the sum of the terms, lowered for each decay.
func (f *Facts) Score() int {
	score, percent := work.Sum(f.Terms), int(f.Policy.Salience.Habituation.DecayPercent)
	for i := 0; i < f.Decays && score > 0 && percent > 0; i++ {
		score = score * (100 - percent) / 100
	}
	return score
}

// First runs deciders in order until one decides, and returns that decision.
func First(deciders []Decider, f *Facts) Decision {
	for _, decider := range deciders {
		if d := decider(f); d.Action != None {
			return d
		}
	}
	return Pass
}

// Score runs all of deciders, records the score that they leave, and returns the
// first decision among them.
func Score(deciders []Decider, f *Facts) Decision {
	first := Pass
	for _, decider := range deciders {
		if d := decider(f); !f.Decided && d.Action != None {
			first, f.Decided = d, true
		}
	}
	f.History.SetScore(f.Score(), f.Terms, f.Repeats)
	return first
}
