package engine

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keyindex"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// These bound the state of edits and deletes. One past them is an ordinary event.
const (
	maxEdits        = 256    // that one event absorbs
	maxAbsorbed     = 10_000 // in all, so that moving a batch fits one commit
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

// successionMS is how long an edit that went on as its own event stands in for
// its target, to later edits and deletes.
const successionMS = 24 * 3_600_000

// amend applies an edit or a delete to its target, and reports whether that
// used it up. It comes before the gate, which the author has passed already.
func (s *State) amend(it *work.Item, e *event.Event) bool {
	key := s.root.seed.Key(event.Ref{Source: e.Source, ID: e.Target})
	target := s.set.Find(key)
	arrived := target != nil && s.set.BatchOf(target) != s.ingress
	switch {
	case arrived && s.apply(it, e, target):
		return true
	case s.ledger.Retracted(key):
		s.drop(it, event.ReasonRetracted)
		return true
	case arrived && s.set.Find(key) != nil && s.changeable(target):
		// It is not the author's, or is one edit too many.
	case arrived || s.ledger.Has(key):
		return s.amendSuccessor(it, e, key)
	case !e.Sender.Self && s.early.Len() < maxEarlyTargets:
		// The event goes on its way. A copy waits, in case the target is just late.
		copied := &work.Item{Key: it.Key, Body: s.bodies.Add(e), Size: it.Size, Flags: work.Settled | work.Copy}
		s.set.Add(copied)
		s.early.Add(work.Names{Thread: earlyName(key)}, copied, maxEarlyEach, s.clock.Now)
	}
	return false
}

// amendSuccessor applies an amendment to the earlier edit that waits in place
// of its target. If there is none, an edit becomes that successor.
func (s *State) amendSuccessor(it *work.Item, e *event.Event, target keyindex.Key) bool {
	name := work.Pair(earlyName(target), s.root.seed.Names(e).Sender)
	if e.Kind == event.KindDelete && e.Sender.ID == event.UnknownSender {
		name = earlyName(target)
	}
	var successor *work.Item
	if key := s.successors.Get(name, s.clock.Now); key != nil {
		successor = s.set.Find(*key)
	}
	switch {
	case successor == nil || successor == it || !s.changeable(successor): // A redriven edit may find itself.
	case e.Kind == event.KindDelete && s.seen(target):
		// The host has had the message, so it hears of the delete too.
		b := s.set.BatchOf(successor)
		s.drop(successor, event.ReasonRetracted)
		s.tidy(b)
	case s.apply(it, e, successor):
		return true
	}
	if e.Kind == event.KindEdit && !e.Sender.Self {
		s.successors.Put(name, it.Key, s.clock.Now+successionMS)
		s.successors.Put(earlyName(target), it.Key, s.clock.Now+successionMS)
	}
	return false
}

// seen reports whether an event has been among the events of a turn that was sent.
func (s *State) seen(key keyindex.Key) bool {
	if it := s.set.Find(key); it != nil && !it.Is(work.Settled) {
		b := s.set.BatchOf(it)
		return b != nil && b.Is(work.Attempted)
	}
	d := s.ledger.Disposition(key)
	return d == event.Delivered || d == event.Digest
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
	case len(s.set.Edits(target)) >= maxEdits || s.set.Absorbed() >= maxAbsorbed:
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
	} else if edited := s.edited(target); edited != nil {
		s.messages.Remember(s.policy, edited, s.root.seed.Names(edited), s.clock.Now)
	}
	if b.Place == work.Buffer && heard {
		if target.Is(work.Ungated) {
			target.Flags |= work.Heard
			b.Flags |= work.Addressed
			s.set.Touch(b)
		} else {
			s.buffers.Debounce(s.policy.Source(e.Source), b, e, s.clock.Now)
		}
	}
	return true
}

// foretold reports what the amendments that came before e, which may be none,
// make of it: whether its author deleted it, and whether the host has had it
// already in the form of an edit.
func (s *State) foretold(early *work.Batch, e *event.Event) (deleted, outdated bool) {
	if early == nil {
		return false, false
	}
	for it := range s.set.Items(early) {
		if amendment := s.body(it); amendment != nil && byAuthor(amendment, e) {
			deleted = deleted || amendment.Kind == event.KindDelete
			outdated = outdated || s.seen(it.Key)
		}
	}
	return deleted, outdated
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
