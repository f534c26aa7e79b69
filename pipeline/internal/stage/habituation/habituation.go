// Package habituation tunes out what a source keeps repeating.
package habituation

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/importance"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/kinds"
)

// Habits holds the kinds of event that each source has sent most recently.
type Habits struct{ pages *table.Map[page, *page] }

// New returns habits that have seen nothing.
func New() *Habits { return &Habits{table.NewMap[page](1024)} }

// Table returns the table to save.
func (s *Habits) Table() table.Table { return s.pages }

// LowerRepeats lowers the score once for each recent event of the same kind, and
// remembers this one. Whatever a person says to the agent is news, however often
// they say it.
func (s *Habits) LowerRepeats(f *decide.Facts) decide.Decision {
	if f.IsPersonToAgent() {
		return decide.Pass
	}
	if kind := f.Reading().Kind; kind != (kinds.Kind{}) {
		settings := f.Policy.Salience.Habituation
		before := s.recall(settings, f.Names.Source, kind, f.Clock.Now)
		s.remember(settings, before, kind, 1, f.Clock.Now)
		f.Repeats, f.Decays = before.repeats, before.repeats
	}
	return decide.Pass
}

// FirstAlarm reports whether an event matters and is the first of its kind,
// and if so whether admit lets it in. From then on its kind is known, so that its
// copies do not pass too while it waits to be scored.
func (s *Habits) FirstAlarm(f *decide.Facts, admit func() bool) bool {
	kind := f.Reading().Kind
	if kind == (kinds.Kind{}) || !importance.Matters(f) {
		return false
	}
	settings := f.Policy.Salience.Habituation
	before := s.recall(settings, f.Names.Source, kind, f.Clock.Now)
	if before.known || !admit() {
		return false
	}
	s.remember(settings, before, kind, 0, f.Clock.Now)
	return true
}
