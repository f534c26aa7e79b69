package backlog

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/explain"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/ledger"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// Settle gives an item its outcome, unless it has one. The item stays, in case
// it is context.
func (s *Backlog) Settle(it *work.Item, ref event.Ref, outcome ledger.Outcome) {
	if it.Is(work.Settled) {
		return
	}
	outcome.AtMS, outcome.History = uint64(s.Clock.Wall), it.History
	s.Ledger.Add(it.Key, s.Ledger.Source(ref.Source), outcome, s.Clock.Now)
	s.Settled = append(s.Settled, explain.Settled{Ref: ref, Stored: outcome})
	s.Set.Settle(it)
}

// Drop ends an item and its edits as dropped.
func (s *Backlog) Drop(it *work.Item, reason event.Reason) {
	if reason == event.ReasonRetracted {
		s.changeLine(s.Ref(it), nil) // The delete may have come first, when there was no line yet.
	}
	for _, it := range s.WithEdits(it) {
		s.Settle(it, s.Ref(it), ledger.Outcome{Disposition: event.Dropped, Reason: reason})
		s.Forget(it)
	}
}

// KeepAsContext ends an item and its edits as context of their thread.
func (s *Backlog) KeepAsContext(it *work.Item, n work.Names) {
	for _, it := range s.WithEdits(it) {
		s.SettleAsContext(it)
	}
	s.Context.Add(n, it, int(s.Policy.Gate.Ambient.MaxItems), s.Clock.Now)
}

// SettleAsContext gives one item the outcome of context.
func (s *Backlog) SettleAsContext(it *work.Item) {
	s.Settle(it, s.Ref(it), ledger.Outcome{Disposition: event.Context, Reason: event.ReasonUnaddressed})
}

// Forget removes one item, and gives up its body.
func (s *Backlog) Forget(it *work.Item) {
	s.Set.Remove(it)
	s.Bodies.Release(it.Body, s.Clock.Now)
}

// ForgetWithEdits removes an item and its edits, all of them settled.
func (s *Backlog) ForgetWithEdits(it *work.Item) {
	for _, it := range s.WithEdits(it) {
		s.Forget(it)
	}
}

// ContextCutoff returns the time by which context must have been kept to have expired.
func (s *Backlog) ContextCutoff() int64 {
	return s.Clock.Now - work.Wait(s.Policy.Attention.Context.MaxAgeMS)
}
