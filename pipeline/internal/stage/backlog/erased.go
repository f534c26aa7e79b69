package backlog

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/ledger"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// DropErased removes the items of a batch and of its context that are marked [work.Erased].
// Those that were pending end as dropped. The batch may be left empty.
func (s *Backlog) DropErased(b *work.Batch) {
	for _, it := range s.Set.DetachFlagged(b, work.Erased) {
		// The contract's reasons are closed. This one also drops a later edit of the event.
		s.Settle(it, s.Ref(it), ledger.Outcome{Disposition: event.Dropped, Reason: event.ReasonRetracted})
		s.Forget(it)
	}
	if context := s.Set.Context(b); context != nil {
		for _, it := range s.Set.DetachFlagged(context, work.Erased) {
			s.Forget(it)
		}
		s.Tidy(context)
	}
}

// HasErased reports whether a batch or its context has an item that is marked [work.Erased].
func (s *Backlog) HasErased(b *work.Batch) bool {
	context := s.Set.Context(b)
	return s.Set.HasFlagged(b, work.Erased) || context != nil && s.Set.HasFlagged(context, work.Erased)
}
