package cadence

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/bucket"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// An instant budget is a token bucket that gains max_turns tokens a second. Batches
// that find it empty stand in one line, and get the tokens oldest first. Only the
// head of the line is ever due, so a long line costs no more time than a short one.

func instantRate(c *policy.Cadence) bucket.Rate {
	return bucket.Rate{Capacity: c.Budget.MaxTurns, PerHour: 3600 * uint64(c.Budget.MaxTurns)}
}

// admit reports whether a new batch may go at once, and spends a token if it must.
func (s *Entries) admit(c *policy.Cadence, b *work.Batch, now int64) bool {
	if c.Budget == nil {
		return true
	}
	if head := s.lines[c.Key]; head != nil {
		// A person's message does not stand behind a flood of other events.
		return b.Lane == work.Interactive && head.Lane != work.Interactive
	}
	return s.budgets.Take(c.Key, instantRate(c), now)
}

// waitForToken puts a new batch at the back of its cadence's line.
//
// The batch that starts a line waits degrade_debounce_ms, so that more of its thread
// can join it. That wait ends early once the line itself would take as long to serve.
func (s *Entries) waitForToken(c *policy.Cadence, b *work.Batch, now int64) {
	head, debounce := s.lines[c.Key], work.Wait(c.Budget.DegradeDebounceMS)
	due := now
	if head == nil {
		due += debounce
	}
	s.enter(c, b, due)
	s.set.Defer(b, event.ReasonOverBudget)
	serveMS := int64(s.counts[c.Key] * 1000 / uint64(c.Budget.MaxTurns))
	if head != nil && head.Due > now && (serveMS > debounce || s.overflows(c)) {
		head.Due = now
		s.byDue.Put(head)
		s.set.Touch(head)
	}
}

// serveInstant decides about an entry of an instant budget that is due.
func (s *Entries) serveInstant(c *policy.Cadence, b *work.Batch, now int64) Result {
	if !b.InLine() { // It has been gathering, or held by quiet hours, until now.
		s.byDue.Remove(b)
		s.joinLine(b)
	}
	switch {
	case s.lines[c.Key] != b:
		s.byDue.Remove(b)
		return Wait
	case s.budgets.Take(c.Key, instantRate(c), now):
		return Release
	case s.overflows(c):
		return Spill
	}
	// This is not saved: after a restart the entry just asks for a token sooner.
	b.Due = s.budgets.NextToken(c.Key, instantRate(c), now)
	s.byDue.Put(b)
	return Wait
}

// overflows reports whether a cadence has more entries than backlog_ticks allows.
func (s *Entries) overflows(c *policy.Cadence) bool {
	return s.counts[c.Key] > uint64(c.Budget.MaxTurns)*uint64(c.Budget.BacklogTicks)
}

func (s *Entries) joinLine(b *work.Batch) {
	key := b.Extra().Key
	s.lines.Append(key, b)
	if s.lines[key] == b {
		s.byDue.Put(b)
	}
}

func (s *Entries) leaveLine(b *work.Batch) {
	if !b.InLine() {
		return
	}
	key := b.Extra().Key
	s.lines.Remove(key, b)
	if head := s.lines[key]; head != nil {
		s.byDue.Put(head)
	}
}
