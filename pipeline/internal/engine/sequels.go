package engine

import (
	"math"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/storm"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// bringWarningsForward keeps a warning that waits on a less urgent lane from reaching the
// agent after later news of its alert, which is in the routed batch b.
//
// A warning is sent first with all that waits in its thread. But if it waits in a storm's turn
// and b may share a turn, it alone moves to the front of b, and the rest of the storm goes on
// gathering. The result is then the batch that holds both, and otherwise nil.
func (s *State) bringWarningsForward(b *work.Batch, mayShare bool) (shared *work.Batch) {
	if b.Lane >= work.Background || s.sequels.Empty() {
		return nil
	}
	for it := s.Set.First(b); it != nil; it = s.Set.Next(it) {
		warning, entry := s.waitingWarning(it, b.Lane)
		switch {
		case warning == nil || entry.Thread == b.Thread: // A thread keeps its own order.
		case mayShare && storm.Gathered(&warning.History):
			if shared == nil {
				shared = s.Set.New(b.Place, b.Conversation, b.Thread)
				shared.Lane = b.Lane
			}
			s.Set.Append(shared, warning)
			s.Tidy(entry)
		default:
			s.entries.Remove(entry)
			entry.Lane = b.Lane
			s.enqueue(entry)
		}
	}
	if shared != nil {
		s.Set.Update(b, math.MaxInt, decide.Lane(b.Lane).By(event.RuleStorm).Record)
		s.Set.Join(shared, b)
	}
	return shared
}

// waitingWarning returns the earlier news of an item's alert and the entry that holds it,
// if that waits for its cadence on a less urgent lane than the one given.
func (s *State) waitingWarning(it *work.Item, lane work.Lane) (warning *work.Item, entry *work.Batch) {
	e := s.Edited(it)
	if e == nil {
		return nil, nil
	}
	key, found := s.sequels.Earlier(s.factsOf(it, e))
	warning = s.Set.Find(key)
	if !found || warning == nil || warning.Rules.Has(work.Absorbed) {
		return nil, nil
	}
	entry = s.Set.BatchOf(warning)
	if entry == nil || entry.Place != work.Cadence || entry.Lane <= lane {
		return nil, nil
	}
	return warning, entry
}
