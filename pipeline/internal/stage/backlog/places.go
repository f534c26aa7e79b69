package backlog

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A Place is the stage that holds the batches of one [work.Place].
type Place interface {
	Restore(*work.Batch)
	Remove(*work.Batch)
}

// Tidy discards a batch that has lost its last item, wherever it waits, and
// reports whether it did.
func (s *Backlog) Tidy(b *work.Batch) bool {
	if b == nil || !b.Empty() {
		return false
	}
	switch p := s.Places[b.Place]; {
	case p != nil:
		p.Remove(b)
	case b.Place == work.Context:
		s.Set.TakeContext(s.Set.TurnOf(b))
	}
	if b.Place == work.Turn {
		s.ReturnContext(b)
	}
	s.Discard(b)
	return true
}

// ReturnContext leaves the context of a turn that will not be sent to its thread's next.
func (s *Backlog) ReturnContext(turn *work.Batch) {
	if context := s.Set.TakeContext(turn); context != nil {
		s.Context.Return(context.Thread, context, int(s.Policy.Gate.Ambient.MaxItems))
	}
}

// Discard forgets a batch that no stage holds, with its items and its context.
func (s *Backlog) Discard(b *work.Batch) {
	if b.Place != work.Context {
		if context := s.Set.TakeContext(b); context != nil {
			s.Discard(context)
		}
	}
	for it := range s.Set.Items(b) {
		s.Forget(it)
	}
	s.Set.Discard(b)
}
