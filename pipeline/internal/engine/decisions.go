package engine

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// factsOf returns the facts about an item and its event, for the deciders. They
// are valid until the next call.
func (s *State) factsOf(it *work.Item, e *event.Event) *decide.Facts {
	s.facts = decide.Facts{
		Policy: s.Policy, Clock: s.Clock, Event: e, Key: it.Key, Names: s.Seed.Names(e),
		Analysis: s.Analysis(it, e), History: &it.History,
	}
	return &s.facts
}

// carryOut records a decision about an item and its edits, and moves them where
// it says. It reports whether the item goes on towards a lane.
func (s *State) carryOut(d decide.Decision, it *work.Item, n work.Names) (goesOn bool) {
	if _, named := it.NamedLane(); named || d.Action == decide.None {
		return true // The first decision stands, and a lane that a rule has named is one.
	}
	for _, it := range s.WithEdits(it) {
		d.Record(&it.History)
		s.Set.TouchItem(it)
	}
	switch d.Action {
	case decide.ToDrop:
		s.Drop(it, d.Reason)
	case decide.ToContext:
		s.KeepAsContext(it, n)
	case decide.ToDigest:
		s.Set.Append(s.digest.Batch(s.Clock.Now), it)
	default:
		it.SetLane(d.Lane)
	}
	return d.Action == decide.ToLane
}
