// Package ingress accepts events, refuses duplicates, and keeps the rest in order
// until the deciders have looked at them.
package ingress

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/backlog"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/dedupe"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// Counts are the totals of a namespace, which are kept in the head record.
type Counts struct{ Accepted, Duplicates uint64 }

// A Queue holds the accepted events, oldest first.
type Queue struct {
	*backlog.Backlog
	counts *Counts
	copies *dedupe.Keys
	batch  *work.Batch // nil when empty
}

// New returns an empty queue.
func New(b *backlog.Backlog, counts *Counts) *Queue {
	return &Queue{Backlog: b, counts: counts, copies: dedupe.New()}
}

// Table returns the keys by which copies of an event are recognised, for saving.
func (s *Queue) Table() table.Table { return s.copies.Table() }

// Enter puts an item at the back.
func (s *Queue) Enter(it *work.Item) {
	if s.batch == nil {
		s.batch = s.Set.New(work.Ingress, 0, 0)
	}
	s.Set.Append(s.batch, it)
}

// Next takes the oldest item out, or returns nil.
func (s *Queue) Next() *work.Item {
	if s.batch == nil {
		return nil
	}
	it := s.Set.First(s.batch)
	s.Set.Detach(it)
	s.Tidy(s.batch)
	return it
}

// Holds reports whether b is the batch of the events that wait here.
func (s *Queue) Holds(b *work.Batch) bool { return b == s.batch }

// Restore sets the batch of waiting events to the one that was loaded from the store.
func (s *Queue) Restore(b *work.Batch) { s.batch = b }

// Remove empties the queue if b is its batch of waiting events.
func (s *Queue) Remove(b *work.Batch) {
	if s.Holds(b) {
		s.batch = nil
	}
}
