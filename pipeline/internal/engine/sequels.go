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
		warning, entry := s.warningBefore(it)
		switch {
		case warning == nil || entry.Place != work.Cadence || entry.Lane <= b.Lane:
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

// raiseWarnings finds the warnings that are on the lanes already and have later news in b,
// which is about to become a turn. It moves them up to b's lane, and returns them.
func (s *State) raiseWarnings(b *work.Batch) (warnings []*work.Item) {
	if s.sequels.Empty() {
		return nil
	}
	for it := s.Set.First(b); it != nil; it = s.Set.Next(it) {
		if !storm.IsSequel(&it.History) {
			continue
		}
		if warning, turn := s.warningBefore(it); warning != nil && turn.Place == work.Turn && turn.Slot < work.DigestLane {
			s.lanes.Raise(turn, b.Lane)
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// warningBefore returns the earlier news of an item's alert and the batch that holds it,
// if that is still pending. A thread keeps its own order, so it looks only in other threads.
func (s *State) warningBefore(it *work.Item) (warning *work.Item, holder *work.Batch) {
	e := s.Edited(it)
	if e == nil {
		return nil, nil
	}
	key, found := s.sequels.Earlier(s.factsOf(it, e))
	warning = s.Set.Find(key)
	if !found || warning == nil || warning.Rules.Has(work.Absorbed) {
		return nil, nil
	}
	holder = s.Set.BatchOf(warning)
	if holder == nil || holder.Thread == s.Set.BatchOf(it).Thread {
		return nil, nil
	}
	return warning, holder
}
