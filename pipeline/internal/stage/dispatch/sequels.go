package dispatch

import (
	"cmp"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keyindex"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A warning and its escalation may be in different threads, so the lanes do not keep
// them in order. The escalation therefore waits until the warning's turn has ended. These
// waits are not stored. After a restart the warning still starts first, as the older turn.

const (
	// sequelWaitMS bounds the wait, so that a warning which the host is slow with, or
	// keeps turning down, cannot hold back urgent news for long.
	sequelWaitMS = 30_000
	// maxSequels bounds the waits, since each step looks at all of them.
	maxSequels = 256
)

// A sequel is a turn with later news of an alert whose warning is on a lane.
type sequel struct {
	turn    *work.Batch
	warning keyindex.Key
	until   int64 // the end of its wait, or zero if the turn has not come up yet
}

// SendAfter keeps a turn from overtaking the turn that holds a warning.
func (s *Dispatcher) SendAfter(turn *work.Batch, warning *work.Item) {
	if len(s.sequels) < maxSequels {
		s.sequels = append(s.sequels, sequel{turn: turn, warning: warning.Key})
	}
}

// delayBehindWarning delays a turn that has a warning to wait for, and reports whether it
// did. While the host is down, the turn may be needed to show that the warning is poison.
// A turn of the interactive lane never waits, since a person's message could be behind it.
func (s *Dispatcher) delayBehindWarning(b *work.Batch) bool {
	now := s.Clock.Now
	if b.Slot == work.Interactive || s.health.State(now) == event.AgentDown {
		return false
	}
	until := int64(0)
	for i := range s.sequels {
		if q := &s.sequels[i]; q.turn == b {
			// All the waits of one turn end together.
			until = cmp.Or(until, q.until, now+sequelWaitMS)
			q.until = until
		}
	}
	if now < until {
		s.lanes.Delay(b, until)
	}
	return now < until
}

// releaseSequels forgets the warnings that have left the lanes, and ends the waits for them.
// If the host has gone down it ends every wait, which starts anew when the host is back.
func (s *Dispatcher) releaseSequels() {
	down := s.health.State(s.Clock.Now) == event.AgentDown
	kept := s.sequels[:0]
	for _, q := range s.sequels {
		if !onLane(q.turn) {
			continue
		}
		warning := s.Set.Find(q.warning)
		pending := warning != nil && onLane(s.Set.BatchOf(warning))
		if q.until != 0 && (down || !pending) {
			if q.turn.Due == q.until {
				s.lanes.Delay(q.turn, 0)
			}
			q.until = 0
		}
		if pending {
			kept = append(kept, q)
		}
	}
	s.sequels = kept
}
