package engine

import (
	"cmp"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// giveUpEveryMS is how often the turns are looked over while any waits for the host.
const giveUpEveryMS = 60_000

// giveUp makes dead letters of the turns that have waited for the host for longer than
// delivery.give_up_after_ms. While the host accepts nothing, every turn is waiting for it.
func (s *State) giveUp() {
	d, m, now := &s.dispatcher, &s.root.health, s.clock.Now
	stalled := m.Stalled() || d.absence.Absent()
	if now < d.giveUpAt && (d.giveUpAt != work.Never || !stalled) {
		return
	}
	limit := work.Wait(s.policy.Attention.Delivery.GiveUpAfterMS)
	d.giveUpAt = work.Never
	if stalled {
		d.giveUpAt = now + min(limit, giveUpEveryMS)
	}
	s.allow(shareBytes)
	var overdue []*work.Batch
	for _, b := range s.set.Batches() {
		if b.Place != work.Turn {
			continue
		}
		// The count is saved as far as the step has room, and never for an absent host,
		// which must cause no writes. A count that is not saved starts again at a restart.
		if stalled && m.StartWaiting(b) && !d.absence.Absent() && s.size() < s.limit {
			s.touchTurn(b)
		}
		switch waited, counting := m.Waited(b); {
		case !counting:
		case waited >= limit && !b.Is(work.InFlight):
			overdue = append(overdue, b)
		case waited >= limit: // Its answer brings the next look forward.
		default:
			d.giveUpAt = min(d.giveUpAt, now+min(limit-waited, giveUpEveryMS))
		}
	}

	slices.SortStableFunc(overdue, func(a, b *work.Batch) int { return cmp.Compare(a.Order, b.Order) })
	s.allow(shareBytes)
	for _, b := range overdue {
		if !s.room() {
			d.giveUpAt = now
			return
		}
		if status := s.agent(); status != nil && b.Peek().LastError == "" {
			b.Extra().LastError = status.LastError
		}
		s.lanes.Remove(b)
		s.bury(b, event.ReasonMaxAttempts, "the agent did not take it within delivery.give_up_after_ms")
	}
	if s.lanes.Empty() {
		m.Idle()
		d.giveUpAt = work.Never
	}
}

// watchWait makes sure that giveUp looks at a turn by the time that its wait is over.
func (s *State) watchWait(b *work.Batch) {
	waited, _ := s.root.health.Waited(b)
	left := work.Wait(s.policy.Attention.Delivery.GiveUpAfterMS) - waited
	d := &s.dispatcher
	if d.giveUpAt == work.Never {
		left = 0 // The turns behind it start to wait too.
	}
	d.giveUpAt = min(d.giveUpAt, s.clock.Now+left)
}
