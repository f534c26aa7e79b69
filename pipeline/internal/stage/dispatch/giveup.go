package dispatch

import (
	"cmp"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/backlog"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// giveUpEveryMS is how often the turns are looked over while any waits for the host.
const giveUpEveryMS = 60_000

// giveUp makes dead letters of the turns that have waited for the host for longer than
// delivery.give_up_after_ms. While the host accepts nothing, every turn is waiting for it.
func (s *Dispatcher) giveUp() {
	m, now := s.health, s.Clock.Now
	stalled := m.Stalled() || s.absence.Absent()
	if now < s.giveUpAt && (s.giveUpAt != work.Never || !stalled) {
		return
	}
	limit := work.Wait(s.Policy.Attention.Delivery.GiveUpAfterMS)
	s.giveUpAt = work.Never
	if stalled {
		s.giveUpAt = now + min(limit, giveUpEveryMS)
	}
	s.Allow(backlog.ShareBytes)
	var overdue []*work.Batch
	for _, b := range s.Set.Batches() {
		if b.Place != work.Turn {
			continue
		}
		// The count is saved as far as the step has room, and never for an absent host,
		// which must cause no writes. A count that is not saved starts again at a restart.
		if stalled && m.StartWaiting(b) && !s.absence.Absent() && s.Spare() {
			s.touchTurn(b)
		}
		switch waited, counting := m.Waited(b); {
		case !counting:
		case waited >= limit && !b.Is(work.InFlight):
			overdue = append(overdue, b)
		case waited >= limit: // The answer to its call schedules the next check.
		default:
			s.giveUpAt = min(s.giveUpAt, now+min(limit-waited, giveUpEveryMS))
		}
	}

	slices.SortStableFunc(overdue, func(a, b *work.Batch) int { return cmp.Compare(a.Order, b.Order) })
	s.Allow(backlog.ShareBytes)
	for _, b := range overdue {
		if !s.Room() {
			s.giveUpAt = now
			return
		}
		if status := s.Agent(); status != nil && b.Peek().LastError == "" {
			b.Extra().LastError = status.LastError
		}
		s.lanes.Remove(b)
		s.dead.Add(b, event.ReasonMaxAttempts, "the agent did not take it within delivery.give_up_after_ms")
	}
	if s.lanes.Empty() {
		m.Idle()
		s.giveUpAt = work.Never
	}
}

// watchWait makes sure that giveUp looks at a turn by the time that its wait is over.
func (s *Dispatcher) watchWait(b *work.Batch) {
	waited, _ := s.health.Waited(b)
	left := work.Wait(s.Policy.Attention.Delivery.GiveUpAfterMS) - waited
	if s.giveUpAt == work.Never {
		left = 0 // The turns behind it start to wait too.
	}
	s.giveUpAt = min(s.giveUpAt, s.Clock.Now+left)
}
