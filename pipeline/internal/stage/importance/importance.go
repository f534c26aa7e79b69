// Package importance adds to an event's score for what it says: up for trouble and
// for requests, and down for routine reports and bulk mail.
package importance

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/reading"
)

// Weigh sets the importance term of the score, which is zero for a neutral text.
// It runs after the other terms have been set.
func Weigh(f *decide.Facts) decide.Decision {
	if f.IsPersonToAgent() {
		return decide.Pass
	}
	weight, rule := weightOf(f.Reading(), &f.Policy.Attention.Importance)
	t := &f.Terms
	ownKeyword := t.Keyword > 0 && f.Policy.OwnKeywords.Match(f.Event.Text)
	switch {
	case weight > 0 && !ownKeyword:
		// A shipped keyword such as "failed" is the same evidence, so it counts once.
		weight = max(0, weight-t.Keyword)
	case weight < 0 && (ownKeyword || t.Addressed+t.Direct+t.KnownContact > 0):
		// The owner or the sender has said that this is for the agent.
		weight = 0
	}
	t.Importance = weight
	if weight != 0 {
		f.History.Note(rule)
	}
	return decide.Pass
}

// weightOf returns the weight of the strongest thing that a reading says, and its rule.
func weightOf(r *reading.Reading, w *config.Importance) (int, event.Rule) {
	switch {
	case r.Severity >= reading.Critical:
		return int(w.Critical), event.RuleCritical
	case r.Severity == reading.Error:
		return int(w.Error), event.RuleFailure
	case r.Advert:
		return int(w.Bulk), event.RuleBulk
	case r.Bulk: // A footer alone is too little evidence to send a mail to the digest.
		return int(w.Routine), event.RuleBulk
	case r.Request && (r.Severity != reading.Info || !r.Stated):
		return int(w.Request), event.RuleRequest
	case r.Severity == reading.Warning:
		return int(w.Warning), event.RuleWarning
	case r.Progress: // The job's result will follow, and is all that needs a turn.
		return int(w.Bulk), event.RuleRoutine
	case r.Severity == reading.Info:
		return int(w.Routine), event.RuleRoutine
	}
	return 0, ""
}

// Matters reports whether an event is likely to be promoted for what it says. It
// serves the rules that run before there is a score.
func Matters(f *decide.Facts) bool {
	if f.HasKeyword() {
		return true
	}
	w := &f.Policy.Attention.Importance
	weight, _ := weightOf(f.Reading(), w)
	return !f.IsPersonToAgent() && weight > max(0, int(w.Warning))
}
