package dispatch

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/hostquirks"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// EnqueueDigest makes turns of a digest. The events of a pinned source go straight to
// the agent of their conversation, so each such conversation gets a turn of its own.
func (s *Dispatcher) EnqueueDigest(b *work.Batch) {
	pinned := map[uint64]*work.Batch{}
	turns := []*work.Batch{b}
	for it := s.Set.First(b); it != nil; {
		next := s.Set.Next(it)
		if e := s.Event(it); e != nil && hostquirks.IsPinned(e) {
			conversation := s.Seed.Names(e).Conversation
			if pinned[conversation] == nil {
				pinned[conversation] = s.Set.New(work.Digest, 0, 0)
				turns = append(turns, pinned[conversation])
			}
			s.Set.Append(pinned[conversation], it)
		}
		it = next
	}
	for _, turn := range turns {
		if turn.Empty() {
			s.Set.Discard(turn)
		} else {
			s.lanes.EnqueueAlone(turn, work.DigestLane, 0)
		}
	}
}

// splitDigest makes two turns, with new ids, of a digest that is on no lane. The first
// has n events.
func (s *Dispatcher) splitDigest(b *work.Batch, n int) []*work.Batch {
	parts := []*work.Batch{s.Set.Cut(b, n), b}
	for _, part := range parts {
		s.lanes.EnqueueAlone(part, work.DigestLane, 0)
		part.Flags |= work.Attempted // The host has seen these events, so they may not change.
		if first := s.Event(s.Set.First(part)); first != nil {
			s.turns.Rename(part, first)
		}
	}
	return parts
}
