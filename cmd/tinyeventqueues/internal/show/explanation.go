package show

import (
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// Explanation adds the story of one event, which must have an outcome.
func (p *Page) Explanation(x event.Explanation) {
	o := x.Outcome
	p.Line("%s %s: %s (%s)", o.Event.Source, o.Event.ID, o.Disposition, o.Reason)
	if x.Why != "" {
		p.Line("%s", x.Why)
	}
	var waiting, attempts string
	if w := x.Waiting; w != nil {
		waiting = places[w.Place]
		if w.UntilMS > 0 {
			waiting += ", until " + Time(w.UntilMS)
		}
	}
	if x.Attempts > 0 {
		attempts = Number(x.Attempts)
	}
	p.Facts([][]string{
		{"At", Time(o.AtMS)}, {"Waiting", waiting}, {"Score", Score(x)}, {"Host's class", string(x.Class)},
		{"Rules", List(o.Rules)}, {"Put off for", List(o.Deferred)}, {"Lane", string(o.Lane)}, {"Turn", o.TurnID},
		{"Attempts", attempts}, {"Last error", x.LastError}, {"Agent", agent(x.Agent)}, {"Dead letter", x.DeadLetter},
	})
}

// Score writes an event's score and its terms, or nothing if it has none.
func Score(x event.Explanation) string {
	o := x.Outcome
	if o.Score == nil {
		return ""
	}
	if x.Terms == nil {
		return Number(*o.Score)
	}
	t := x.Terms
	text, sum := fmt.Sprintf("%d: base %d", *o.Score, t.Base), t.Base
	for _, term := range []struct {
		name  string
		value int
	}{
		{"source", t.Source}, {"addressed", t.Addressed}, {"direct", t.Direct}, {"known contact", t.KnownContact},
		{"keyword", t.Keyword}, {"importance", t.Importance}, {"learned", t.Learned}, {"age", t.Age},
	} {
		sum += term.value
		if term.value != 0 {
			text += fmt.Sprintf(", %s %+d", term.name, term.value)
		}
	}
	if clamped := min(max(sum, 0), 100); clamped != sum {
		text += fmt.Sprintf(", held to %d", clamped)
	}
	if o.Repeats > 0 {
		text += ", lowered for " + Count(o.Repeats, "repeat")
	}
	return text
}
