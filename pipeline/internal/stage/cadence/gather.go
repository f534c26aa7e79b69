package cadence

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// Gather holds a batch for others of its thread and lane to join: until a time, or until the
// next tick if its cadence has a schedule. A batch that joins may bring that time forward.
func (s *Entries) Gather(p *policy.Policy, c *policy.Cadence, b *work.Batch, until int64, clock work.Clock) {
	s.set.Defer(b, event.ReasonScheduledCadence)
	if tick, scheduled := p.Tick(c, clock.Wall); scheduled {
		until = clock.FromWall(tick)
	}
	entry := s.byThread[b.Thread]
	if entry == nil {
		// It waits for more events, not for a token, so it must not hold up the budget's line.
		s.enter(c, b, until)
		b.Flags |= work.Gathering
		s.putOff(b, until)
		return
	}
	if entry.Is(work.QuietHeld) {
		s.set.Mark(b, work.QuietHours)
	} else {
		s.putOff(entry, min(entry.Due, until))
	}
	s.set.Join(entry, b)
}
