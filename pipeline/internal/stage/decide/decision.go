package decide

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A Decision says where an event goes, and why.
type Decision struct {
	Action Action
	Lane   work.Lane    // for ToLane
	Reason event.Reason // for ToDrop and ToDigest; one that the contract gives for them
	Rule   event.Rule   // empty if the reason says it all
}

// An Action is the kind of a [Decision].
type Action uint8

// The actions.
const (
	None      Action = iota // no decision: the next decider looks
	ToDrop                  // the event ends as dropped
	ToContext               // it ends as context for its thread's next turn
	ToDigest                // it joins the next digest
	ToLane                  // it goes on, to be delivered on a lane
)

// Pass leaves the event to the next decider.
var Pass Decision

// Drop ends an event as dropped.
func Drop(reason event.Reason) Decision { return Decision{Action: ToDrop, Reason: reason} }

// Context ends an event as context.
func Context() Decision { return Decision{Action: ToContext} }

// Digest sends an event to the digest.
func Digest(reason event.Reason) Decision { return Decision{Action: ToDigest, Reason: reason} }

// Lane sends an event to a lane other than the digest's, whatever its score.
func Lane(lane work.Lane) Decision { return Decision{Action: ToLane, Lane: lane} }

// By returns the decision as that of a rule, which the event's outcome will name.
func (d Decision) By(rule event.Rule) Decision {
	d.Rule = rule
	return d
}

// Record writes the decision into an event's history. The reason for a drop is
// not among it, since the outcome itself holds that.
func (d Decision) Record(h *work.History) {
	h.Note(d.Rule)
	if d.Action == ToDigest {
		h.Defer(d.Reason)
	}
}
