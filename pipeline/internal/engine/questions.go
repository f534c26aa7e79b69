package engine

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/openhuman"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// shouldAskOptional reports whether to ask the host about an item whose score is not
// borderline, in order to learn from the class. A host may have one model call at a time
// for questions and turns alike, so it is asked only when it has nothing else to do.
func (s *State) shouldAskOptional(best *work.Item, thread uint64) bool {
	if !s.lanes.Empty() || s.buffers.Wake() <= s.Clock.Now || s.undecided.Has(thread) {
		return false
	}
	e := s.Edited(best)
	if e == nil || policy.IsPerson(e) || openhuman.IsPinned(e) {
		return false
	}
	familiarity := func() float64 { return s.learner.Familiarity(s.factsOf(best, e)) }
	return s.undecided.ShouldAskOptional(s.Policy, best.Score(), familiarity, s.Clock.Now)
}
