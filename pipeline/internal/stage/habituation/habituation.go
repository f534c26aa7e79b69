// Package habituation tunes out what a source keeps repeating.
package habituation

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/kinds"
)

// Habits holds the kinds of event that each source has sent lately.
type Habits struct{ memory memory }

// New returns habits that have seen nothing.
func New() *Habits { return &Habits{memory{table.NewMap[page](1024)}} }

// Table returns the table to save.
func (h *Habits) Table() table.Table { return h.memory.pages }

// LowerRepeats lowers the score once for each recent event of the same kind, and
// remembers this one. Whatever a person says to the agent is news, however often
// they say it.
func (h *Habits) LowerRepeats(f *decide.Facts) decide.Decision {
	e := f.Event
	toAgent := e.Direct || policy.IsAddressed(e) || f.History.Rules.Has(work.FollowUp|work.Interrupt|work.Burst|work.Album)
	if policy.IsPerson(e) && toAgent {
		return decide.Pass
	}
	if kind, ok := kinds.Of(e.Text); ok {
		f.Repeats, _ = h.recall(f, kind, occur)
		f.Decays = f.Repeats
	}
	return decide.Pass
}

// FirstAlarm reports whether an event has a keyword and is the first of its kind,
// and if so whether admit lets it in. From then on its kind is known, so that its
// copies do not pass too while it waits to be scored.
func (h *Habits) FirstAlarm(f *decide.Facts, admit func() bool) bool {
	if !f.Policy.Keywords.Match(f.Event.Text) {
		return false
	}
	kind, ok := kinds.Of(f.Event.Text)
	if !ok {
		return false
	}
	if _, known := h.recall(f, kind, look); known || !admit() {
		return false
	}
	h.recall(f, kind, note)
	return true
}

func (h *Habits) recall(f *decide.Facts, kind kinds.Kind, how update) (repeats int, known bool) {
	return h.memory.recall(f.Policy.Salience.Habituation, f.Names.Source, kind, f.Clock.Now, how)
}
