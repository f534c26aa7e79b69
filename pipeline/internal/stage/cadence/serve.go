package cadence

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// An entry has no bound on its size, so at most this many of its events spill or
// are marked at once. Each is saved again.
const eventsAtOnce = 10_000

// Serve decides about the entry that has been due longest. It returns nil if
// none is due.
func (s *Entries) Serve(p *policy.Policy, clock work.Clock) (*work.Batch, Result) {
	b := s.byDue.Due(clock.Now)
	if b == nil {
		return nil, Wait
	}
	result := s.decide(p, b, clock)
	if result == Spill && b.Len() > eventsAtOnce {
		return s.set.Cut(b, eventsAtOnce), Spill
	}
	if result != Wait {
		s.Remove(b)
	}
	return b, result
}

func (s *Entries) decide(p *policy.Policy, b *work.Batch, clock work.Clock) Result {
	c := p.Cadence(b.Extra().Key)
	if c != nil && c.Version != b.Extra().Schedule {
		b.Extra().Schedule = c.Version
		b.Flags &^= work.QuietHeld
		tick, _ := p.Tick(c, clock.Wall)
		s.putOff(b, clock.FromWall(tick))
		return Wait
	}
	if until, quiet := p.Quiet(b.Lane, clock.Wall); quiet {
		s.holdWhileQuiet(b, clock.FromWall(until))
		return Wait
	}
	if b.Is(work.QuietHeld) {
		b.Flags &^= work.QuietHeld
		s.set.Touch(b)
	}
	switch {
	case c == nil || c.Budget == nil:
		return Release
	case !c.Instant():
		return s.serveTick(p, c, b, clock)
	}
	return s.serveInstant(c, b, clock.Now)
}

// serveTick gives the oldest entries of a tick their turns, spills the next
// oldest while too many are left, and keeps the rest for the next tick. A tick
// may take several commits, and ticks that were missed count as one.
func (s *Entries) serveTick(p *policy.Policy, c *policy.Cadence, b *work.Batch, clock work.Clock) Result {
	t := s.ticks.Get(c.Key, clock.Now)
	if t == nil || t.at < b.Due {
		t = s.ticks.Put(c.Key, tick{at: clock.Now}, table.Never)
	}
	if t.released < c.Budget.MaxTurns {
		s.ticks.Put(c.Key, tick{t.at, t.released + 1}, table.Never)
		return Release
	}
	if s.overflows(c) {
		return Spill
	}
	next, ok := p.Tick(c, int64(clock.ToWall(t.at)))
	if !ok {
		return Release
	}
	s.putOff(b, max(clock.FromWall(next), t.at+1))
	return Wait
}
