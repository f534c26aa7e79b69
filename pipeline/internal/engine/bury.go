package engine

import (
	"cmp"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/openhuman"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/ledger"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// deadLetters lists the dead letters by Order, which is when they died.
type deadLetters struct {
	letters []deadLetter
	gone    int
}

type deadLetter struct {
	order uint64
	batch *work.Batch // nil once redriven or purged
}

func (d *deadLetters) Restore(b *work.Batch) { d.letters = append(d.letters, deadLetter{b.Order, b}) }

func (d *deadLetters) Remove(b *work.Batch) {
	d.letters[d.search(b.Order)].batch = nil
	if d.gone++; d.gone > len(d.letters)/2 {
		d.letters, d.gone = slices.DeleteFunc(d.letters, func(l deadLetter) bool { return l.batch == nil }), 0
	}
}

func (d *deadLetters) search(order uint64) int {
	i, _ := slices.BinarySearchFunc(d.letters, order, func(l deadLetter, order uint64) int { return cmp.Compare(l.order, order) })
	return i
}

// from returns the oldest dead letter whose Order is at least order, or nil.
func (d *deadLetters) from(order uint64) *work.Batch {
	for _, l := range d.letters[d.search(order):] {
		if l.batch != nil {
			return l.batch
		}
	}
	return nil
}

// move moves a batch that is in no place to or from the dead letters, with its
// context, and stays attempted if it was.
func (s *State) move(b *work.Batch, to work.Place) {
	context, attempted := s.set.TakeContext(b), b.Flags&work.Attempted
	s.set.Move(b, to)
	if b.Flags = attempted; context != nil {
		s.set.AddContext(b, context)
	}
}

// bury makes a dead letter of a batch that is in no place. Its events are dead,
// but enter the ledger only when it is purged, since it may be redriven.
func (s *State) bury(b *work.Batch, reason event.Reason, detail string) {
	origin, attempts, lastError := b.Place, b.Peek().Attempts, b.Peek().LastError
	var id string
	if origin == work.Turn {
		id = s.turnIDOf(b)
	}
	s.move(b, work.Dead)
	x := b.Extra()
	x.Origin, x.Attempts, x.Reason, x.Since = origin, attempts, detail, s.clock.Wall
	cause := detail
	if reason == event.ReasonHostRejected {
		cause = "the agent rejected it" // The detail is the host's, and may quote the turn.
		b.Flags |= work.Rejected
	}
	x.TurnID, x.LastError = id, lastError
	s.extraBytes += b.ExtraBytes()
	s.dead.Restore(b)
	s.effects.Report.Dead++

	for it := range s.set.Items(b) {
		if !it.Is(work.Settled) {
			ref := s.ref(it)
			it.Source = s.ledger.Source(ref.Source)
			s.set.TouchItem(it)
			s.ledger.CountDead(it.Source, reason, 1)
			s.effects.Settled = append(s.effects.Settled, Settled{Ref: ref, Fate: deadOutcome(b, it), DeadLetter: s.deadID(b), Cause: cause})
		}
	}
}

func deadOutcome(b *work.Batch, it *work.Item) ledger.Outcome {
	x := b.Peek()
	outcome := ledger.Outcome{
		Disposition: event.Dead, Reason: event.ReasonMaxAttempts, AtMS: uint64(x.Since),
		History: it.History, TurnID: x.TurnID, Lane: b.Lane, Attempts: x.Attempts,
	}
	if b.Is(work.Rejected) {
		outcome.Reason = event.ReasonHostRejected
	}
	return outcome
}

// countDead adds the events of a dead letter to the counts, or takes them off.
func (s *State) countDead(b *work.Batch, delta int) {
	for it := range s.set.Items(b) {
		if !it.Is(work.Settled) {
			s.ledger.CountDead(it.Source, deadOutcome(b, it).Reason, delta)
		}
	}
}

// quarantine takes an item that cannot be read out of its batch, with its
// edits, and makes them a dead letter. Context is just forgotten.
func (s *State) quarantine(it *work.Item) {
	if it.Is(work.Settled) {
		s.forgetWithEdits(it)
		return
	}
	b := s.set.New(work.Ingress, 0, 0)
	s.set.Append(b, it)
	s.set.Mark(b, work.Unreadable)
	s.bury(b, event.ReasonMaxAttempts, "unreadable ingress envelope")
}

// redrive returns a dead letter to where it came from, with its attempts afresh.
func (s *State) redrive(b *work.Batch) {
	s.dead.Remove(b)
	s.countDead(b, -1)
	for it := range s.set.Items(b) {
		it.Rules = it.Rules&^work.Unreadable | work.Redriven
		s.set.TouchItem(it)
	}
	if b.Peek().Origin == work.Turn {
		id := b.Peek().TurnID
		s.move(b, work.Turn)
		if first := s.body(s.set.First(b)); first != nil && openhuman.IsPinned(first) {
			s.renameTurn(b, first) // Under its old id the host would accept it without running it.
		} else if b.Is(work.Attempted) {
			b.Extra().TurnID = id
			s.extraBytes += b.ExtraBytes()
		}
		b.Extra().Redriven = true
		switch {
		case b.Slot == work.Interrupts:
		case b.Lane == work.Interactive:
			b.Slot = work.RedrivenSlot
		default:
			b.Slot = b.Lane
		}
		s.lanes.Restore(b)
		s.dispatcher.hurry()
		return
	}
	for it := range s.set.Items(b) {
		if !it.Is(work.Settled) {
			s.set.Detach(it)
			it.History, it.Flags = work.History{Rules: work.Redriven}, it.Flags&work.Unacked
			s.enterIngress(it)
		}
	}
	s.discard(b)
}

// purge erases a dead letter, and enters its events in the ledger.
func (s *State) purge(b *work.Batch) {
	for it := range s.set.Items(b) {
		if !it.Is(work.Settled) {
			s.ledger.Add(it.Key, it.Source, deadOutcome(b, it), s.clock.Now)
		}
	}
	s.countDead(b, -1)
	s.dead.Remove(b)
	s.discard(b)
}
