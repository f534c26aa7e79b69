package alerts

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keyindex"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/reading"
)

// waitMS is how long an event is taken to be waiting for its tick, at most.
const waitMS = 24 * 3_600_000

// A warning is the latest news of an alert that was not promoted, and so may be waiting.
type warning struct {
	group uint64
	event keyindex.Key
}

func (w *warning) Fields(c *record.Coder) {
	record.Uint(c, &w.group)
	w.event.Fields(c)
}

// Sequels helps to keep the news of one alert in order. Each event about an alert may come in
// a thread of its own, so a warning that waits for its tick could otherwise reach the agent
// after its escalation or its recovery, and seem to be the latest word.
type Sequels struct{ warnings *table.Map[warning, *warning] }

// NewSequels returns a memory of no waiting alerts.
func NewSequels() *Sequels { return &Sequels{table.NewMap[warning](56)} }

// Table returns the table to save.
func (s *Sequels) Table() table.Table { return s.warnings }

// Empty reports whether no warning is remembered.
func (s *Sequels) Empty() bool { return s.warnings.Len() == 0 }

// NoteWarning remembers a firing alert that is to be told, but not promoted. It runs once
// the score is complete.
func (s *Sequels) NoteWarning(f *decide.Facts) decide.Decision {
	if !f.Decided && !f.IsPersonToAgent() && f.Reading().Status == reading.Firing && f.Score() < int(f.Policy.Salience.Thresholds.Actionable) {
		group := Group(f)
		s.warnings.Put(group%rowCount, warning{group, f.Key}, f.Clock.Now+waitMS)
	}
	return decide.Pass
}

// Earlier returns the key of the latest warning of the alert that a scored event is about.
func (s *Sequels) Earlier(f *decide.Facts) (key keyindex.Key, found bool) {
	// The score is looked at first, so that a person's message need not be read.
	if terms := f.History.Terms(); terms.Importance == 0 && terms.Keyword == 0 || f.Reading().Status == reading.NoStatus {
		return key, false
	}
	group := Group(f)
	if w := s.warnings.Get(group%rowCount, f.Clock.Now); w != nil && w.group == group {
		return w.event, true
	}
	return key, false
}
