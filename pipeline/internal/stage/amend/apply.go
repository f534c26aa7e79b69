package amend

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

func earlyName(target keyindex.Key) uint64 { return uint64(target[0])<<32 | uint64(target[1]) }

// successionMS is how long an edit that went on as its own event stands in for
// its target, to later edits and deletes.
const successionMS = 24 * 3_600_000

// amend applies an edit or a delete to its target, and reports whether that
// used it up. It comes before the gate, which the author has passed already.
func (s *Amendments) amend(it *work.Item, e *event.Event) bool {
	key := s.Seed.Key(event.Ref{Source: e.Source, ID: e.Target})
	target := s.Set.Find(key)
	arrived := target != nil && !s.ingress.Holds(s.Set.BatchOf(target))
	switch {
	case arrived && s.apply(it, e, target):
		return true
	case s.Ledger.Retracted(key):
		s.Drop(it, event.ReasonRetracted)
		return true
	case arrived && s.Set.Find(key) != nil && s.changeable(target):
		// It is not the author's, or is one edit too many.
	case arrived || s.Ledger.Has(key):
		return s.amendSuccessor(it, e, key)
	case !e.Sender.Self && s.early.Len() < maxEarlyTargets:
		// The event goes on its way. A copy waits, in case the target is just late.
		copied := &work.Item{Key: it.Key, Body: s.Bodies.Add(e), Size: it.Size, Flags: work.Settled | work.Copy}
		s.Set.Add(copied)
		s.early.Add(work.Names{Thread: earlyName(key)}, copied, maxEarlyEach, s.Clock.Now)
	}
	return false
}

// amendSuccessor applies an amendment to the earlier edit that waits in place
// of its target. If there is none, an edit becomes that successor.
func (s *Amendments) amendSuccessor(it *work.Item, e *event.Event, target keyindex.Key) bool {
	name := work.Pair(earlyName(target), s.Seed.Names(e).Sender)
	if e.Kind == event.KindDelete && e.Sender.ID == event.UnknownSender {
		name = earlyName(target)
	}
	var successor *work.Item
	if key := s.successors.Get(name, s.Clock.Now); key != nil {
		successor = s.Set.Find(*key)
	}
	switch {
	case successor == nil || successor == it || !s.changeable(successor): // A redriven edit may find itself.
	case e.Kind == event.KindDelete && s.seen(target):
		// The host has had the message, so it hears of the delete too.
		b := s.Set.BatchOf(successor)
		s.Drop(successor, event.ReasonRetracted)
		s.Tidy(b)
	case s.apply(it, e, successor):
		return true
	}
	if e.Kind == event.KindEdit && !e.Sender.Self {
		s.successors.Put(name, it.Key, s.Clock.Now+successionMS)
		s.successors.Put(earlyName(target), it.Key, s.Clock.Now+successionMS)
	}
	return false
}

// seen reports whether an event has been among the events of a turn that was sent.
func (s *Amendments) seen(key keyindex.Key) bool {
	if it := s.Set.Find(key); it != nil && !it.Is(work.Settled) {
		b := s.Set.BatchOf(it)
		return b != nil && b.Is(work.Attempted)
	}
	d := s.Ledger.Disposition(key)
	return d == event.Delivered || d == event.Digest
}

// changeable reports whether an item may still be edited, deleted or moved.
func (s *Amendments) changeable(it *work.Item) bool {
	b := s.Set.BatchOf(it)
	if b.Place == work.Context {
		b = s.Set.TurnOf(b)
	}
	return !s.ingress.Holds(b) && b.Place != work.Dead && !b.Is(work.Attempted) && !it.Rules.Has(work.Absorbed)
}

// apply applies an amendment, which may be in a batch, to a target that has
// been gated. It reports whether that used the amendment up.
func (s *Amendments) apply(it *work.Item, e *event.Event, target *work.Item) bool {
	if !s.changeable(target) {
		return false
	}
	if original := s.Event(target); original == nil || !e.MayAmend(original.Sender.ID) {
		return false
	}
	b := s.Set.BatchOf(target)
	heard := e.Direct || policy.IsAddressed(e)
	switch {
	case e.Kind == event.KindDelete:
		s.Set.Detach(it)
		it.Rules |= work.Absorbed
		s.Drop(it, event.ReasonRetracted)
		s.Drop(target, event.ReasonRetracted)
		s.Tidy(b)
		return true
	case target.Is(work.Settled) && heard && !it.Is(work.Settled):
		// The edit makes context into a question, so it replaces that context.
		s.ForgetWithEdits(target)
		s.Tidy(b)
		return false
	case len(s.Set.Edits(target)) >= maxEdits || s.Set.Absorbed() >= maxAbsorbed:
		return false
	}

	target.Rules |= work.Edited
	s.Set.TouchItem(target)
	s.Set.Absorb(target, it)
	it.Flags &^= work.Ungated | work.Heard
	for _, reason := range target.Deferred() {
		it.Defer(reason)
	}
	if target.Is(work.Settled) {
		s.SettleAsContext(it)
	} else if edited := s.Edited(target); edited != nil {
		s.messages.Remember(s.Policy, edited, s.Seed.Names(edited), s.Clock.Now)
	}
	if b.Place == work.Buffer && heard {
		if target.Is(work.Ungated) {
			target.Flags |= work.Heard
			b.Flags |= work.Addressed
			s.Set.Touch(b)
		} else {
			s.buffers.Debounce(s.Policy.Source(e.Source), b, e, s.Clock.Now)
		}
	}
	return true
}
