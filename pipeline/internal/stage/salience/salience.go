// Package salience has the score of contract 0.1, and chooses a lane from a score
// or from the host's class.
package salience

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// Weigh sets the terms of the score that salience.weights describes, but for its age.
func Weigh(f *decide.Facts) decide.Decision {
	p, e, t := f.Policy, f.Event, &f.Terms
	w := p.Salience.Weights
	t.Base, t.Source = int(w.Base), p.Source(e.Source).Weight
	if policy.IsAddressed(e) || f.History.Rules.Has(work.FollowUp|work.Interrupt) {
		t.Addressed = int(w.Addressed)
	}
	if e.Direct {
		t.Direct = int(w.Direct)
	}
	if p.Contacts.Has(e) {
		t.KnownContact = int(w.KnownContact)
	}
	if f.HasKeyword() {
		t.Keyword = int(w.Keyword)
		f.History.Rules |= work.Keyword
	}
	return decide.Pass
}

// ChooseLane heads a batch for the lane that its class or score earns, and sends
// it to the digest if that is none. A lane that a rule named stands in for that
// event's score.
func ChooseLane(f *decide.Facts) decide.Decision {
	if _, named := f.History.NamedLane(); !named {
		f.Batch.Lane = min(f.Batch.Lane, lane(f.Policy, f.History.Score(), f.History.Class()))
	}
	switch {
	case f.Batch.Lane != work.DigestLane:
		return decide.Pass
	case f.Batch.Repeated:
		return decide.Digest(event.ReasonHabituated)
	default:
		return decide.Digest(event.ReasonNoise)
	}
}

// lane returns the lane for a class, or for a score if there is no class.
func lane(p *policy.Policy, score int, class event.Class) work.Lane {
	t := p.Salience.Thresholds
	switch {
	case class == event.ClassUrgent, class == "" && score >= int(t.Interactive):
		return work.Interactive
	case class == event.ClassActionable, class == "" && score >= int(t.Actionable):
		return work.Actionable
	case class == event.ClassFYI, class == "" && score >= int(t.Background):
		return work.Background
	}
	return work.DigestLane
}
