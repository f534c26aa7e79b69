package engine

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/hostquirks"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/backlog"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/classify"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A Question asks the host to classify an event. Answer it with [Engine.Classified].
type Question struct {
	ID    uint64
	Event event.Event
	Score uint32
}

// Classified gives the host's class, or "" if it gave none, for the next step.
func (e *Engine) Classified(question uint64, class event.Class) {
	if e.state != nil {
		e.state.undecided.Answer(question, class)
	}
}

// classifyOrRoute routes a scored batch, unless the host is to be asked about it
// or has yet to answer about an earlier one of its thread.
func (s *State) classifyOrRoute(b *work.Batch) {
	best, batch := s.summarize(b)
	open := !batch.Rules.Has(work.Interrupt) && !batch.Named // The class could still change the lane.
	available := s.dispatcher.Agent() == nil                 // A host that is busy or down is not given more to do.
	mayAsk := open && available && s.engine.options.Classifies
	borderline := mayAsk && s.undecided.ShouldAsk(s.Policy, best.Score(), s.Clock.Now)
	ask := borderline || mayAsk && s.shouldAskOptional(best, b.Thread)
	if mayAsk && !ask {
		s.proposeReview(best)
	}
	if !ask && !s.undecided.Has(b.Thread) {
		s.route(b, best, batch)
		return
	}
	s.Set.Move(b, work.Classify)
	if e := s.Edited(best); ask && e != nil {
		q := Question{ID: s.engine.deliveries.Number(), Event: backlog.Clone(e), Score: uint32(best.Score())}
		if borderline {
			s.undecided.Ask(q.ID, b)
		} else {
			s.undecided.AskOptional(q.ID, b, s.Clock.Now)
		}
		s.effects.Questions = append(s.effects.Questions, q)
	}
	s.undecided.Restore(b)
}

// routeNext routes the next batch that no longer waits for a class.
func (s *State) routeNext() bool {
	b, class := s.undecided.Next()
	if b == nil {
		return false
	}
	s.Set.Classify(b, class)
	best, batch := s.summarize(b)
	if e := s.Edited(best); e != nil {
		s.Teacher.LearnFromClass(e, best.Terms(), class)
	}
	s.route(b, best, batch)
	return true
}

// shouldAskOptional reports whether to ask the host about an item whose score is not
// borderline, in order to learn from the class.
func (s *State) shouldAskOptional(best *work.Item, thread uint64) bool {
	if !s.hostIsIdle() || s.undecided.Has(thread) {
		return false
	}
	e := s.Edited(best)
	if !teaches(e) {
		return false
	}
	familiarity := func() float64 { return s.learner.Familiarity(s.factsOf(best, e)) }
	return s.undecided.ShouldAskOptional(s.Policy, best.Score(), familiarity, s.Clock.Now)
}

// proposeReview offers an item on the actionable lane for a question after its turn. Learning
// never demotes a critical event, so the class of one would change nothing.
func (s *State) proposeReview(best *work.Item) {
	if t := s.Policy.Salience.Thresholds; best.Score() < int(t.Actionable) || best.Score() >= int(t.Interactive) {
		return
	}
	e := s.Edited(best)
	if !teaches(e) || s.factsOf(best, e).Reading().IsCriticalAlert() {
		return
	}
	familiarity := func() float64 { return s.learner.Familiarity(s.factsOf(best, e)) }
	review := func() classify.Review {
		return classify.Review{Event: backlog.Clone(e), Score: best.Score(), Terms: best.Terms()}
	}
	s.undecided.ProposeReview(s.Policy, best.Score(), familiarity, review, s.Clock.Now)
}

// review learns from the host's answer about a promoted event, or asks for one.
func (s *State) review() {
	if r := s.undecided.TakeReviewed(); r != nil {
		s.Teacher.LearnFromClass(&r.Event, r.Terms, r.Class)
	}
	if !s.undecided.HasReview() || !s.hostIsIdle() || s.dispatcher.Agent() != nil {
		return
	}
	if r, id := s.undecided.AskReview(s.Policy, s.engine.deliveries.Number, s.Clock.Now); r != nil {
		s.effects.Questions = append(s.effects.Questions, Question{ID: id, Event: backlog.Clone(&r.Event), Score: uint32(r.Score)})
	}
}

// hostIsIdle reports whether the host has no turn, and is not about to get one. A host may have
// one model call at a time for questions and turns alike, so an optional question needs that.
func (s *State) hostIsIdle() bool { return s.lanes.Empty() && s.buffers.Wake() > s.Clock.Now }

// teaches reports whether anything could be learned from the host's class for an event.
func teaches(e *event.Event) bool { return e != nil && !policy.IsPerson(e) && !hostquirks.IsPinned(e) }
