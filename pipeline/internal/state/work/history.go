package work

import (
	"math"
	"slices"
	"unique"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// A History is the record of what has been decided about an event so far: the
// rules that acted, the reasons for which it was put off, and its score. It is
// all that Explain prints. It is packed, since one is in memory for each event
// of the backlog, and it can be copied and compared as a value.
type History struct {
	notes    unique.Handle[note] // the latest note, or zero
	deferred uint32              // positions in deferrals, deferralBits each, the first lowest
	Rules    Rules
	repeats  uint16
	score    uint8 // plus one, or zero before scoring
	class    uint8 // a position in classes
	lane     uint8 // plus one, or zero if no rule has named a lane
	terms    [termCount]int8
}

// The positions in these lists are stored, so add only at their ends.
var (
	deferrals = []event.Reason{
		"", event.ReasonRateLimited, event.ReasonHabituated, event.ReasonNoise, event.ReasonLaneOverflow,
		event.ReasonScheduledCadence, event.ReasonOverBudget, event.ReasonRetryRequested,
	}
	classes = []event.Class{"", event.ClassNoise, event.ClassFYI, event.ClassActionable, event.ClassUrgent}
)

const (
	deferralBits = 4
	deferralMask = 1<<deferralBits - 1
	termCount    = 9
)

// termFields lists the terms of a score. Their positions are stored too.
func termFields(t *event.Terms) [termCount]*int {
	return [...]*int{&t.Base, &t.Source, &t.Addressed, &t.Direct, &t.KnownContact, &t.Keyword, &t.Age, &t.Importance, &t.Learned}
}

// Sum adds up the terms of a score, and clamps the result to between 0 and 100.
func Sum(terms event.Terms) int {
	sum := 0
	for _, term := range termFields(&terms) {
		sum += *term
	}
	return min(100, max(0, sum))
}

// Defer notes a reason for which the event was put off, unless it is noted already.
func (h *History) Defer(reason event.Reason) {
	code, shift := uint32(slices.Index(deferrals, reason)), 0
	for ; h.deferred>>shift != 0; shift += deferralBits {
		if h.deferred>>shift&deferralMask == code {
			return
		}
	}
	h.deferred |= code << shift
}

// Deferred lists the reasons given to Defer, in order.
func (h *History) Deferred() []event.Reason {
	var reasons []event.Reason
	for codes := h.deferred; codes != 0; codes >>= deferralBits {
		reasons = append(reasons, deferrals[codes&deferralMask])
	}
	return reasons
}

// DigestReason returns the reason for which an event of a digest went there.
func (h *History) DigestReason() event.Reason {
	for _, reason := range slices.Backward(h.Deferred()) {
		if reason != event.ReasonRetryRequested && reason != event.ReasonScheduledCadence {
			return reason
		}
	}
	return event.ReasonNoise
}

// SetScore records a score, its terms, and how many events like it came before.
func (h *History) SetScore(score int, terms event.Terms, repeats int) {
	h.score, h.repeats = uint8(score+1), uint16(min(repeats, math.MaxUint16))
	for i, term := range termFields(&terms) {
		h.terms[i] = int8(*term)
	}
}

// Score returns the score, or -1 before scoring.
func (h *History) Score() int { return int(h.score) - 1 }

// Repeats returns how many events like this one came before it.
func (h *History) Repeats() int { return int(h.repeats) }

// Terms returns the terms of the score.
func (h *History) Terms() event.Terms {
	var terms event.Terms
	for i, term := range termFields(&terms) {
		*term = int(h.terms[i])
	}
	return terms
}

// SetClass records the host's class. One that is not the contract's is none.
func (h *History) SetClass(class event.Class) { h.class = uint8(max(0, slices.Index(classes, class))) }

// Class returns the host's class, or "".
func (h *History) Class() event.Class { return classes[h.class] }

// SetLane records the lane that a rule has named, whatever the score will be.
func (h *History) SetLane(lane Lane) { h.lane = uint8(lane) + 1 }

// NamedLane returns the lane given to SetLane, if there is one.
func (h *History) NamedLane() (lane Lane, named bool) { return Lane(h.lane - 1), h.lane != 0 }
