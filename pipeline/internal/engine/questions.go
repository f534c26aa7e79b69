package engine

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/hostquirks"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/backlog"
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
	s.Teacher.LearnFromClass(best, class)
	s.route(b, best, batch)
	return true
}

// shouldAskOptional reports whether to ask the host about an item whose score is not
// borderline, in order to learn from the class. A host may have one model call at a time
// for questions and turns alike, so it is asked only when it has nothing else to do.
func (s *State) shouldAskOptional(best *work.Item, thread uint64) bool {
	if !s.lanes.Empty() || s.buffers.Wake() <= s.Clock.Now || s.undecided.Has(thread) {
		return false
	}
	e := s.Edited(best)
	if e == nil || policy.IsPerson(e) || hostquirks.IsPinned(e) {
		return false
	}
	familiarity := func() float64 { return s.learner.Familiarity(s.factsOf(best, e)) }
	return s.undecided.ShouldAskOptional(s.Policy, best.Score(), familiarity, s.Clock.Now)
}
