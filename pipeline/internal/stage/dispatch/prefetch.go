package dispatch

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A call is committed before it is made. So a lane with four slots could deliver only four
// turns for each commit, however quick the host. While the host accepts turns at once,
// a step therefore commits more calls than a lane has slots for. These prefetched calls
// wait in a [CallQueue], and each takes the slot of a call that has just been accepted.
//
// A thread still has one call at a time, and its next is committed with that call's answer.
// So prefetching changes no order. A crash may repeat more turns, whose answers were not
// yet stored.

const (
	// PrefetchMS is how soon after its step a call has to be accepted to count as quick,
	// and how long a prefetched call waits for a slot. An agent that thinks before it
	// answers is never that quick, so its turns stay open to later events until they go.
	PrefetchMS = 50
	// maxPrefetch bounds the prefetched calls of one lane.
	maxPrefetch = 256
)

// noteAnswer lets a lane prefetch one more call for each quick acceptance. A slow one
// halves that number, and any other answer ends all prefetching.
func (s *Dispatcher) noteAnswer(d *delivery) {
	switch depth := &s.prefetchDepth[d.slot]; {
	case d.reply.Status != event.StatusAccepted:
		clear(s.prefetchDepth[:])
	case s.Clock.Now-d.startedAt > PrefetchMS:
		*depth /= 2
	default:
		*depth = min(*depth+1, maxPrefetch)
	}
}

// mayPrefetch reports whether a turn may be committed though its lane has no free slot.
// A turn that has been sent before never is, so a crash during somebody else's call
// counts against a turn at most once. Nor is a turn that a person waits for.
func (s *Dispatcher) mayPrefetch(b *work.Batch) bool {
	if b.Slot != work.Actionable && b.Slot != work.Background || b.Is(work.Attempted) {
		return false
	}
	_, quiet := s.Policy.Quiet(b.Slot, s.Clock.Wall)
	return !quiet && s.lanes.Running(b.Slot) < s.Policy.Lane(b.Slot).Concurrency+s.prefetchDepth[b.Slot]
}

// slotsToWaitFor returns the [Call.Concurrency] of a call that is about to start.
func (s *Dispatcher) slotsToWaitFor(slot work.Lane) int {
	if limit := s.Policy.Lane(slot).Concurrency; s.lanes.Running(slot) >= limit {
		return limit
	}
	return 0
}

// recalled puts back the turn of a call that was never made, at no cost to it.
func (s *Dispatcher) recalled(d *delivery) {
	if !s.lanes.WasCut(d.turn) {
		d.turn.Flags &^= work.Attempted
	}
	s.touchTurn(d.turn)
}
