// Package salience scores events, and chooses a lane from the score or from
// the host's class.
package salience

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/bucket"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/kinds"
)

// A Scorer holds what each source has sent lately, and the budget for asking
// the host.
type Scorer struct {
	habits habits
	budget bucket.Buckets
}

// New returns a scorer that has seen nothing.
func New() *Scorer { return &Scorer{habits{table.NewMap[page](1024)}, bucket.New()} }

// Tables returns the tables to save.
func (s *Scorer) Tables() (habits, budget table.Table) { return s.habits.pages, s.budget.Table() }

// Score scores e into v, and remembers its kind.
func (s *Scorer) Score(p *policy.Policy, v *work.History, e *event.Event, source uint64, clock work.Clock) {
	w := p.Salience.Weights
	t := event.Terms{Base: int(w.Base), Source: p.Source(e.Source).Weight}
	addressed := policy.IsAddressed(e) || v.Rules.Has(work.FollowUp|work.Interrupt)
	if addressed {
		t.Addressed = int(w.Addressed)
	}
	if e.Direct {
		t.Direct = int(w.Direct)
	}
	if p.Contacts.Has(e) {
		t.KnownContact = int(w.KnownContact)
	}
	if p.Keywords.Match(e.Text) {
		t.Keyword = int(w.Keyword)
		v.Rules |= work.Keyword
	}
	if wall := uint64(clock.Wall); wall > e.ReceivedAtMS {
		minutes := (wall - e.ReceivedAtMS) / 60_000
		t.Age = -int(min(uint64(w.MaxAgePenalty), minutes*uint64(w.AgePenaltyPerMinute)))
	}
	score := min(100, max(0, t.Base+t.Source+t.Addressed+t.Direct+t.KnownContact+t.Keyword+t.Age))

	// Whatever a person says to the agent is news, however often they say it.
	repeats := 0
	if !policy.IsPerson(e) || !addressed && !e.Direct && !v.Rules.Has(work.Burst|work.Album) {
		if kind, ok := kinds.Of(e.Text); ok {
			repeats, _ = s.habits.meet(p.Salience.Habituation, source, kind, clock.Now, occur)
		}
	}
	decay := int(p.Salience.Habituation.DecayPercent)
	for i := 0; i < repeats && score > 0 && decay > 0; i++ {
		score = score * (100 - decay) / 100
	}
	v.SetScore(score, t, repeats)
}

// FirstAlarm reports whether e has a keyword and is the first of its kind, and
// if so whether admit lets it in. From then on its kind is known, so that its
// copies do not pass too while it waits to be scored.
func (s *Scorer) FirstAlarm(p *policy.Policy, e *event.Event, source uint64, now int64, admit func() bool) bool {
	if !p.Keywords.Match(e.Text) {
		return false
	}
	kind, ok := kinds.Of(e.Text)
	if !ok {
		return false
	}
	if _, known := s.habits.meet(p.Salience.Habituation, source, kind, now, look); known || !admit() {
		return false
	}
	s.habits.meet(p.Salience.Habituation, source, kind, now, note)
	return true
}

// Ask reports whether to ask the host about a score, and spends the budget.
func (s *Scorer) Ask(p *policy.Policy, score int, now int64) bool {
	band := p.Salience.Borderline
	if band == nil || score < int(band.Low) || score >= int(band.High) {
		return false
	}
	perMinute := uint64(max(1, band.BudgetPerHour/60))
	return s.budget.Take(0, bucket.Rate{Capacity: band.BudgetPerHour, PerHour: 60 * perMinute}, now)
}

// Lane returns the lane for a class, or for a score if there is no class.
func Lane(p *policy.Policy, score int, class event.Class) work.Lane {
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
