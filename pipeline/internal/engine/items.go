package engine

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/ledger"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// body returns an item's event, or nil if it cannot be read. If that is the
// store's failure, the step is void, so callers need not tell the two apart.
func (s *State) body(it *work.Item) *event.Event {
	if s.err != nil {
		return nil
	}
	e, err := s.bodies.Get(it.Body)
	s.err = err
	return e
}

// edited returns an item's event as its edits leave it, or nil if any of them
// cannot be read. Edits apply in the order in which they were received.
func (s *State) edited(it *work.Item) *event.Event {
	e := s.body(it)
	if e == nil || !it.Rules.Has(work.Edited) {
		return e
	}
	result := *e
	var textAt, mediaAt uint64
	if e.Kind == event.KindEdit {
		textAt, mediaAt = e.ReceivedAtMS, e.ReceivedAtMS
	}
	for _, item := range s.set.Edits(it) {
		edit := s.body(item)
		if edit == nil {
			return nil
		}
		// An album's item may be heard only because an edit named the agent.
		result.Addressed = result.Addressed || e.Group != "" && edit.Addressed
		if edit.ReceivedAtMS >= textAt {
			result.Text, textAt = edit.Text, edit.ReceivedAtMS
		}
		if len(edit.Media) > 0 && edit.ReceivedAtMS >= mediaAt {
			result.Media, mediaAt = edit.Media, edit.ReceivedAtMS
		}
	}
	return &result
}

// sound is edited for an item that has not been attempted. One that cannot be
// read leaves its batch, with its edits, so that it blocks nothing else.
func (s *State) sound(it *work.Item) *event.Event {
	e := s.edited(it)
	if e == nil && s.err == nil {
		s.quarantine(it)
	}
	return e
}

// eachSound visits the sound items of a batch that has not been attempted, and
// their events, until visit returns false. The item visited may be moved.
func (s *State) eachSound(b *work.Batch, visit func(*work.Item, *event.Event) bool) {
	for it := s.set.First(b); it != nil && s.err == nil; {
		next := s.set.Next(it)
		if e := s.sound(it); e != nil && !visit(it, e) {
			return
		}
		it = next
	}
}

// withEdits returns an item, followed by its edits.
func (s *State) withEdits(it *work.Item) []*work.Item {
	return append([]*work.Item{it}, s.set.Edits(it)...)
}

// ref returns the identity of an item's event, or none if it cannot be read.
func (s *State) ref(it *work.Item) event.Ref {
	if e := s.body(it); e != nil {
		return e.Ref()
	}
	return event.Ref{}
}

// settle gives an item its outcome, unless it has one. The item stays, in case
// it is context.
func (s *State) settle(it *work.Item, ref event.Ref, outcome ledger.Outcome) {
	if it.Is(work.Settled) {
		return
	}
	outcome.AtMS, outcome.History = uint64(s.clock.Wall), it.History
	s.ledger.Add(it.Key, s.ledger.Source(ref.Source), outcome, s.clock.Now)
	s.effects.Settled = append(s.effects.Settled, Settled{Ref: ref, Fate: outcome})
	s.set.Settle(it)
}

// drop ends an item and its edits as dropped.
func (s *State) drop(it *work.Item, reason event.Reason) {
	for _, it := range s.withEdits(it) {
		s.settle(it, s.ref(it), ledger.Outcome{Disposition: event.Dropped, Reason: reason})
		s.forget(it)
	}
}

// keepAsContext ends an item and its edits as context of their thread.
func (s *State) keepAsContext(it *work.Item, n work.Names) {
	for _, it := range s.withEdits(it) {
		s.settleAsContext(it)
	}
	s.context.Add(n, it, int(s.policy.Gate.Ambient.MaxItems), s.clock.Now)
}

func (s *State) settleAsContext(it *work.Item) {
	s.settle(it, s.ref(it), ledger.Outcome{Disposition: event.Context, Reason: event.ReasonUnaddressed})
}

// forget removes one item, and gives up its body.
func (s *State) forget(it *work.Item) {
	s.set.Remove(it)
	s.bodies.Release(it.Body, s.clock.Now)
}

// forgetWithEdits removes an item and its edits, all of them settled.
func (s *State) forgetWithEdits(it *work.Item) {
	for _, it := range s.withEdits(it) {
		s.forget(it)
	}
}

// tidy discards a batch that has lost its last item, wherever it waits, and
// reports whether it did.
func (s *State) tidy(b *work.Batch) bool {
	if b == nil || !b.Empty() {
		return false
	}
	switch p := s.place(b.Place); {
	case p != nil:
		p.Remove(b)
	case b.Place == work.Context:
		s.set.TakeContext(s.set.TurnOf(b))
	case b == s.ingress:
		s.ingress = nil
	}
	if b.Place == work.Turn {
		// Nobody has seen its context, so that goes to the next turn.
		if context := s.set.TakeContext(b); context != nil {
			s.context.Return(context.Thread, context, int(s.policy.Gate.Ambient.MaxItems))
		}
	}
	s.discard(b)
	return true
}

// discard forgets a batch that is in no place, with its items and its context.
func (s *State) discard(b *work.Batch) {
	if b.Place != work.Context {
		if context := s.set.TakeContext(b); context != nil {
			s.discard(context)
		}
	}
	for it := range s.set.Items(b) {
		s.forget(it)
	}
	s.set.Discard(b)
}
