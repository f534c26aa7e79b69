package work

import (
	"slices"
	"unique"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// Rules is a set of the rules that the engine itself asks about, a bit for each.
// Any other rule needs no bit: [History.Note] keeps it by its name.
type Rules uint16

// The rules that have a bit. The bits are stored.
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

// bitNames names each bit of Rules, the lowest first.
var bitNames = []event.Rule{
	event.RuleKeyword, event.RuleBurst, event.RuleAlbum, event.RuleEdited, event.RuleAbsorbed,
	event.RuleBotTurns, event.RuleReserve, event.RuleInterrupt, event.RuleFollowUp, event.RuleQuietHours,
	event.RuleSilenced, event.RuleRedriven, event.RuleUnreadable,
}

// Has reports whether any of other is in the set.
func (r Rules) Has(other Rules) bool { return r&other != 0 }

// Names lists the rules in the set.
func (r Rules) Names() []event.Rule {
	var names []event.Rule
	for i, name := range bitNames {
		if r.Has(1 << i) {
			names = append(names, name)
		}
	}
	return names
}

// A note is a rule that acted on an event, linked to the note before it. Notes
// are interned, so all the events with the same notes share one copy of them.
type note struct {
	earlier unique.Handle[note]
	rule    event.Rule
	figure  uint32
}

var noNote unique.Handle[note]

// Note records that a rule has acted on the event. The empty rule is none.
func (h *History) Note(rule event.Rule) {
	if bit := slices.Index(bitNames, rule); bit >= 0 {
		h.Rules |= 1 << bit
	} else if rule != "" {
		h.NoteFigure(rule, 0)
	}
}

// NoteFigure is Note for a rule without a bit, with a number that the rule wants
// shown, such as a count. A rule that is noted already keeps its first number.
func (h *History) NoteFigure(rule event.Rule, figure uint32) {
	if !h.Noted(rule) {
		h.notes = unique.Make(note{h.notes, rule, figure})
	}
}

// Noted reports whether a rule without a bit is noted.
func (h *History) Noted(rule event.Rule) bool {
	_, noted := h.Figure(rule)
	return noted
}

// Figure reports whether a rule without a bit is noted, and with what number.
func (h *History) Figure(rule event.Rule) (figure uint32, noted bool) {
	for at := h.notes; at != noNote; {
		n := at.Value()
		if n.rule == rule {
			return n.figure, true
		}
		at = n.earlier
	}
	return 0, false
}

// RuleNames lists every rule that has acted: those with a bit, and then the
// others in the order in which they were noted.
func (h *History) RuleNames() []event.Rule {
	names := h.Rules.Names()
	for _, n := range h.appendNotes(nil) {
		names = append(names, n.rule)
	}
	return names
}

// appendNotes appends the notes to an empty list, the oldest first.
func (h *History) appendNotes(notes []note) []note {
	for at := h.notes; at != noNote; at = notes[len(notes)-1].earlier {
		notes = append(notes, at.Value())
	}
	slices.Reverse(notes)
	return notes
}
