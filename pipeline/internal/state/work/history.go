package work

import (
	"math"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
)

// The positions in these lists are stored, so add only at their ends.
var (
	deferrals = []event.Reason{
		"", event.ReasonRateLimited, event.ReasonHabituated, event.ReasonNoise, event.ReasonLaneOverflow,
		event.ReasonScheduledCadence, event.ReasonOverBudget, event.ReasonRetryRequested,
	}
	classes = []event.Class{"", event.ClassNoise, event.ClassFYI, event.ClassActionable, event.ClassUrgent}
	rules   = []event.Rule{
		event.RuleKeyword, event.RuleBurst, event.RuleAlbum, event.RuleEdited, event.RuleAbsorbed,
		event.RuleBotTurns, event.RuleReserve, event.RuleInterrupt, event.RuleFollowUp, event.RuleQuietHours,
		event.RuleSilenced, event.RuleRedriven, event.RuleUnreadable,
	}
)

// Rules is a set of [event.Rule].
type Rules uint16

// The rules, in the order of their names above.
const (
	Keyword Rules = 1 << iota
	Burst
	Album
	Edited
	Absorbed
	BotTurns
	Reserve
	Interrupt
	FollowUp
	QuietHours
	Silenced
	Redriven
	Unreadable
)

// Has reports whether any of other is in the set.
func (r Rules) Has(other Rules) bool { return r&other != 0 }

// Names lists the rules in the set.
func (r Rules) Names() []event.Rule {
	var names []event.Rule
	for i, name := range rules {
		if r.Has(1 << i) {
			names = append(names, name)
		}
	}
	return names
}

// A History is what the stages have decided about an event so far. It is
// packed, since one is in memory for each event of the backlog.
type History struct {
	deferred [3]uint8 // positions in deferrals, three bits each, the first lowest
	class    uint8
	Rules    Rules
	repeats  uint16
	score    uint8 // plus one, or zero before scoring
	terms    [7]int8
}

// Fields implements [record.Value].
func (v *History) Fields(c *record.Coder) {
	deferred := v.deferredBits()
	record.Uint(c, &deferred)
	v.setDeferredBits(deferred)
	for ; deferred != 0; deferred >>= 3 {
		c.Require(deferred&7 != 0) // a gap would read as a reason with no name
	}
	record.Uint(c, &v.Rules)
	record.Uint(c, &v.score)
	if v.score == 0 {
		return
	}
	record.Uint(c, &v.repeats)
	record.Uint(c, &v.class)
	c.Require(int(v.class) < len(classes))
	for i := range v.terms {
		record.Int(c, &v.terms[i])
	}
}

func (v *History) deferredBits() uint32 {
	return uint32(v.deferred[0]) | uint32(v.deferred[1])<<8 | uint32(v.deferred[2])<<16
}

func (v *History) setDeferredBits(bits uint32) {
	v.deferred = [3]uint8{uint8(bits), uint8(bits >> 8), uint8(bits >> 16)}
}

// Defer notes a reason for which the event was put off, unless it has it.
func (v *History) Defer(reason event.Reason) {
	code, bits, shift := uint32(slices.Index(deferrals, reason)), v.deferredBits(), 0
	for ; bits>>shift != 0; shift += 3 {
		if bits>>shift&7 == code {
			return
		}
	}
	v.setDeferredBits(bits | code<<shift)
}

// Deferred lists the reasons given to Defer, in order.
func (v *History) Deferred() []event.Reason {
	var reasons []event.Reason
	for bits := v.deferredBits(); bits != 0; bits >>= 3 {
		reasons = append(reasons, deferrals[bits&7])
	}
	return reasons
}

// Spilled returns the reason for which an event of a digest went there.
func (v *History) Spilled() event.Reason {
	for _, reason := range slices.Backward(v.Deferred()) {
		if reason != event.ReasonRetryRequested && reason != event.ReasonScheduledCadence {
			return reason
		}
	}
	return event.ReasonNoise
}

// SetScore records a score, its terms, and the repeats that lowered it.
func (v *History) SetScore(score int, t event.Terms, repeats int) {
	v.score, v.repeats = uint8(score+1), uint16(min(repeats, math.MaxUint16))
	v.terms = [7]int8{
		int8(t.Base), int8(t.Source), int8(t.Addressed), int8(t.Direct), int8(t.KnownContact), int8(t.Keyword), int8(t.Age),
	}
}

// Score returns the score, or -1 before scoring.
func (v *History) Score() int { return int(v.score) - 1 }

// Repeats returns the number of habituation matches.
func (v *History) Repeats() int { return int(v.repeats) }

// Terms returns the terms of the score.
func (v *History) Terms() event.Terms {
	t := v.terms
	return event.Terms{
		Base: int(t[0]), Source: int(t[1]), Addressed: int(t[2]), Direct: int(t[3]),
		KnownContact: int(t[4]), Keyword: int(t[5]), Age: int(t[6]),
	}
}

// SetClass records the host's class. One that is not the contract's is none.
func (v *History) SetClass(class event.Class) { v.class = uint8(max(0, slices.Index(classes, class))) }

// Class returns the host's class, or "".
func (v *History) Class() event.Class { return classes[v.class] }
