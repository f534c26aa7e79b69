package engine

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/keyindex"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/work"
)

// These bound the state of edits and deletes. One past them is an ordinary event.
const (
	maxEdits        = 256    // that one event absorbs
	maxEarlyTargets = 10_000 // that are waited for
	maxEarlyEach    = 16     // edits and deletes that wait for one target
)

func isAmendment(e *event.Event) bool {
	return (e.Kind == event.KindEdit || e.Kind == event.KindDelete) && e.Target != "" && e.Target != e.ID
}

func byAuthor(amendment, target *event.Event) bool {
	return amendment.Sender.ID == target.Sender.ID ||
		amendment.Kind == event.KindDelete && amendment.Sender.ID == event.UnknownSender
}

func earlyName(target keyindex.Key) uint64 { return uint64(target[0])<<32 | uint64(target[1]) }

// amend applies an edit or a delete to its target, and reports whether that
// used it up. It comes before the gate, which the author has passed already.
func (s *State) amend(it *work.Item, e *event.Event) bool {
	key := s.root.seed.Key(event.Ref{Source: e.Source, ID: e.Target})
	target := s.set.Find(key)
	switch {
	case target != nil && s.set.BatchOf(target) != s.ingress:
		return s.apply(it, e, target)
	case s.ledger.Retracted(key):
		s.drop(it, event.ReasonRetracted)
		return true
	case !s.ledger.Has(key) && !e.Sender.Self && s.early.Len() < maxEarlyTargets:
		// The event goes on its way. A copy waits, in case the target is just late.
		copied := &work.Item{Key: it.Key, Body: s.bodies.Add(e), Size: it.Size, Flags: work.Settled | work.Copy}
		s.set.Add(copied)
		s.early.Add(earlyName(key), copied, maxEarlyEach, s.clock.Now)
	}
	return false
}

// changeable reports whether an item may still be edited, deleted or moved.
func (s *State) changeable(it *work.Item) bool {
	b := s.set.BatchOf(it)
	if b.Place == work.Context {
		b = s.set.TurnOf(b)
	}
	return b != s.ingress && b.Place != work.Dead && !b.Is(work.Attempted) && !it.Rules.Has(work.Absorbed)
}

// apply applies an amendment, which may be in a batch, to a target that has
// been gated. It reports whether that used the amendment up.
func (s *State) apply(it *work.Item, e *event.Event, target *work.Item) bool {
	if !s.changeable(target) {
		return false
	}
	if original := s.body(target); original == nil || !byAuthor(e, original) {
		return false
	}
	b := s.set.BatchOf(target)
	heard := e.Direct || policy.IsAddressed(e)
	switch {
	case e.Kind == event.KindDelete:
		s.set.Detach(it)
		it.Rules |= work.Absorbed
		s.drop(it, event.ReasonRetracted)
		s.drop(target, event.ReasonRetracted)
		s.tidy(b)
		return true
	case target.Is(work.Settled) && heard && !it.Is(work.Settled):
		// The edit makes context into a question, so it replaces that context.
		s.forgetWithEdits(target)
		s.tidy(b)
		return false
	case len(s.set.Edits(target)) >= maxEdits:
		return false
	}

	target.Rules |= work.Edited
	s.set.TouchItem(target)
	s.set.Absorb(target, it)
	it.Flags &^= work.Ungated | work.Heard
	for _, reason := range target.Deferred() {
		it.Defer(reason)
	}
	if target.Is(work.Settled) {
		s.settleAsContext(it)
	}
	if b.Place == work.Buffer && heard {
		if target.Is(work.Ungated) {
			target.Flags |= work.Heard
		} else {
			s.buffers.Debounce(s.policy.Source(e.Source), b, s.clock.Now)
		}
	}
	return true
}

// deletes reports whether the author deleted e before it arrived.
func (s *State) deletes(early *work.Batch, e *event.Event) bool {
	for it := range s.set.Items(early) {
		if amendment := s.body(it); amendment != nil && amendment.Kind == event.KindDelete && byAuthor(amendment, e) {
			return true
		}
	}
	return false
}

// applyEarly applies the amendments that came before their target, the edits
// first. One that is itself still waiting is used, and otherwise its copy.
func (s *State) applyEarly(early *work.Batch, key keyindex.Key) {
	for _, kind := range []event.Kind{event.KindEdit, event.KindDelete} {
		for copied := range s.set.Items(early) {
			e, target := s.body(copied), s.set.Find(key)
			if e == nil || e.Kind != kind || target == nil {
				continue
			}
			it, from := s.set.Find(copied.Key), (*work.Batch)(nil)
			if it != nil && s.changeable(it) && !it.Rules.Has(work.Edited) {
				from = s.set.BatchOf(it)
			} else {
				it = copied
			}
			// If the target shares the amendment's batch, apply has tidied it.
			shared := from == s.set.BatchOf(target)
			if s.apply(it, e, target) && !shared {
				s.tidy(from)
			}
		}
	}
	s.discard(early)
}
