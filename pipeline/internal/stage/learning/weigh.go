package learning

import (
	"math"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/flood"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/learning/model"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/reading"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

const (
	// A prediction below leastPoints is chance, and is left out of the score.
	leastPoints = 5
	// promotingPoints are enough to promote a neutral event under the shipped settings.
	promotingPoints = 15
	mostPoints      = 100
	// copyRows bounds the memory of texts whose copies are counted.
	copyRows = 1 << 12
)

// Prior returns what the built-in judgement made of what an event says.
func Prior(t event.Terms) int { return t.Importance + t.Keyword }

// Weigh sets the learned term of the score. It runs after the built-in judgement.
func (l *Learner) Weigh(f *decide.Facts) decide.Decision {
	m := l.modelFor(f)
	if m == nil {
		return decide.Pass
	}
	points := int(math.Round(m.Predict(f.Features(), Prior(f.Terms))))
	if max(points, -points) < leastPoints || points < 0 && isNeverDemoted(f) {
		return decide.Pass
	}
	if points >= promotingPoints {
		f.Decays = min(f.Decays, l.countCopy(f))
	}
	// The interactive lane is kept for people who are waiting, so learning stops short of it.
	headroom := max(0, int(f.Policy.Salience.Thresholds.Interactive)-1-work.Sum(f.Terms))
	f.Terms.Learned = min(max(points, -mostPoints), headroom)
	f.History.NoteFigure(event.RuleLearned, uint32(m.Examples()))
	return decide.Pass
}

// Foresee extends what package flood foresees about an event that has no score yet: it
// will also be promoted if what was learned is enough for that by itself.
func (l *Learner) Foresee(news flood.Foresee) flood.Foresee {
	return func(f *decide.Facts) (promoted, stale bool) {
		promoted, stale = news(f)
		if m := l.modelFor(f); m != nil && !promoted && !stale {
			promoted = m.Predict(f.Features(), 0) >= promotingPoints
		}
		return promoted, stale
	}
}

// Familiarity returns how like an event the nearest labelled one is, from 0 to 1.
func (l *Learner) Familiarity(f *decide.Facts) float64 {
	if m := l.modelFor(f); m != nil {
		return m.Familiarity(f.Features())
	}
	return 0
}

// modelFor returns the model that has a say about an event, or nil.
func (l *Learner) modelFor(f *decide.Facts) *model.Model {
	if l.lessons.Len() == 0 || f.IsPersonToAgent() {
		return nil
	}
	if _, named := f.History.NamedLane(); named {
		return nil
	}
	return l.modelOf(f.Names.Source, f.Clock.Now)
}

// isNeverDemoted reports whether an event is a person's message, or reports something
// critical and is more than a reminder of that.
func isNeverDemoted(f *decide.Facts) bool {
	return policy.IsPerson(f.Event) || f.Reading().Severity >= reading.Critical && !f.History.Noted(event.RuleReminder)
}

// countCopy counts an event of a kind that is known to matter, and returns how many exact
// copies came before it. Such an event is tuned out for those alone, and not for merely
// sharing a template with others.
func (l *Learner) countCopy(f *decide.Facts) (earlier int) {
	content := words.Hash(f.Event.Text)
	if f.Event.Text == "" {
		content = words.Hash([]byte(f.Event.Raw))
	}
	return l.copies.Add(work.Pair(f.Names.Source, content), f.Clock.Now, work.Wait(f.Policy.Salience.Habituation.WindowMS))
}
