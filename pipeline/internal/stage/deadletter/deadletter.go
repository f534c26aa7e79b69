// Package deadletter keeps the turns that were given up on, until an operator
// redrives or purges them.
package deadletter

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/backlog"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/explain"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ingress"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/lanes"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/turns"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/ledger"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// Letters holds the dead letters.
type Letters struct {
	*backlog.Backlog
	// OnRedrive is called when a turn is back on its lane.
	OnRedrive func()

	ingress *ingress.Queue
	lanes   *lanes.Lanes
	turns   *turns.Builder
	dead    list
}

// New returns an empty set of dead letters, and has the backlog send it every event
// whose stored form turns out to be damaged.
func New(b *backlog.Backlog, in *ingress.Queue, l *lanes.Lanes, t *turns.Builder) *Letters {
	s := &Letters{Backlog: b, ingress: in, lanes: l, turns: t}
	b.OnUnreadable = s.quarantine
	return s
}

// Restore adds a dead letter that was loaded from the store.
func (s *Letters) Restore(b *work.Batch) {
	s.countDead(b, 1)
	s.dead.add(b)
}

// Remove takes a dead letter off the list and out of the counts. The caller moves or discards it.
func (s *Letters) Remove(b *work.Batch) {
	s.countDead(b, -1)
	s.dead.remove(b)
}

// Explain returns the explanation of an event that is in the dead letter b.
func (s *Letters) Explain(ref event.Ref, it *work.Item, b *work.Batch) event.Explanation {
	x := (&explain.Settled{Ref: ref, Stored: outcomeOf(b, it), DeadLetter: s.id(b)}).Explanation()
	x.LastError = b.Peek().LastError
	return x
}

// move moves a batch, which no stage may be holding, to or from the dead letters. The
// batch keeps its context and its Attempted flag.
func (s *Letters) move(b *work.Batch, to work.Place) {
	context, attempted := s.Set.TakeContext(b), b.Flags&work.Attempted
	s.Set.Move(b, to)
	b.Flags = attempted
	if context != nil {
		s.Set.AddContext(b, context)
	}
}

// Add makes a dead letter of a batch that the caller has taken out of its stage. Its events
// count as dead, but enter the ledger only when it is purged, since it may be redriven.
func (s *Letters) Add(b *work.Batch, reason event.Reason, detail string) {
	origin, attempts, lastError := b.Place, b.Peek().Attempts, b.Peek().LastError
	var id string
	if origin == work.Turn {
		id = s.turns.ID(b)
	}
	s.move(b, work.Dead)
	x := b.Extra()
	x.Origin, x.Attempts, x.Reason, x.Since = origin, attempts, detail, s.Clock.Wall
	cause := detail
	if reason == event.ReasonHostRejected {
		cause = "the agent rejected it" // The detail is the host's, and may quote the turn.
		b.Flags |= work.Rejected
	}
	x.TurnID, x.LastError = id, lastError
	s.ExtraBytes += b.ExtraBytes()
	s.dead.add(b)
	s.Report.Dead++

	for it := range s.Set.Items(b) {
		if !it.Is(work.Settled) {
			ref := s.Ref(it)
			it.Source = s.Ledger.Source(ref.Source)
			s.Set.TouchItem(it)
			s.Ledger.CountDead(it.Source, reason, 1)
			s.Settled = append(s.Settled, explain.Settled{Ref: ref, Stored: outcomeOf(b, it), DeadLetter: s.id(b), Cause: cause})
		}
	}
}

func outcomeOf(b *work.Batch, it *work.Item) ledger.Outcome {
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
func (s *Letters) countDead(b *work.Batch, delta int) {
	for it := range s.Set.Items(b) {
		if !it.Is(work.Settled) {
			s.Ledger.CountDead(it.Source, outcomeOf(b, it).Reason, delta)
		}
	}
}

// quarantine takes an item that cannot be read out of its batch, with its
// edits, and makes them a dead letter. An item that is only kept as context already
// has its outcome, and is forgotten.
func (s *Letters) quarantine(it *work.Item) {
	if it.Is(work.Settled) {
		s.ForgetWithEdits(it)
		return
	}
	b := s.Set.New(work.Ingress, 0, 0)
	s.Set.Append(b, it)
	s.Set.Mark(b, work.Unreadable)
	s.Add(b, event.ReasonMaxAttempts, "unreadable ingress envelope")
}
