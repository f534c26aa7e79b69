// Package cadence holds scored batches back: until a tick, until a budget has
// room, or until quiet hours end. What waits from one thread is joined into one entry.
package cadence

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/bucket"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A Result is what becomes of a batch.
type Result uint8

// The results. After Release or Spill the batch is the caller's again.
const (
	Wait    Result = iota
	Release        // to its lane
	Spill          // to the digest, as over budget
)

// A tick records the latest tick that a cadence has served, and how many turns it released.
type tick struct {
	at       int64
	released uint32
}

func (t *tick) Fields(c *record.Coder) {
	record.Int(c, &t.at)
	record.Uint(c, &t.released)
}

// Entries holds the waiting entries, and the state of each cadence.
type Entries struct {
	set      *work.Set
	ticks    *table.Map[tick, *tick]
	budgets  bucket.Buckets
	byThread map[uint64]*work.Batch
	byDue    work.Queue        // every entry, but of each line only the head
	lines    work.Lines        // by cadence, the entries that wait for a token of an instant budget
	counts   map[uint64]uint64 // by cadence
}

// New returns an empty set of entries.
func New(set *work.Set) *Entries {
	return &Entries{
		set: set, ticks: table.NewMap[tick](48), budgets: bucket.New(),
		byThread: map[uint64]*work.Batch{}, lines: work.Lines{}, counts: map[uint64]uint64{},
	}
}

// Tables returns the tables to save.
func (s *Entries) Tables() (ticks, budgets table.Table) { return s.ticks, s.budgets.Table() }

// Restore takes an entry that was loaded.
func (s *Entries) Restore(b *work.Batch) {
	s.byThread[b.Thread] = b
	s.counts[b.Extra().Key]++
	if b.Extra().Schedule == 0 && !b.Is(work.QuietHeld|work.Gathering) {
		s.joinLine(b)
	} else {
		s.byDue.Put(b)
	}
}

// Remove takes an entry out of the stage. The caller moves or discards it.
func (s *Entries) Remove(b *work.Batch) {
	delete(s.byThread, b.Thread)
	s.counts[b.Extra().Key]--
	s.leaveLine(b)
	s.byDue.Remove(b)
}

// Has reports whether a thread has an entry.
func (s *Entries) Has(thread uint64) bool { return s.byThread[thread] != nil }

// Reconsider applies a new policy. An entry whose schedule or quiet hours have
// changed becomes due at once, so that Serve works out its new time.
func (s *Entries) Reconsider(p *policy.Policy, clock work.Clock) {
	for _, b := range s.byThread {
		c := p.Cadence(b.Extra().Key)
		if c != nil && c.Version != b.Extra().Schedule || b.Is(work.QuietHeld) && !isDueWhenQuietEnds(p, b, clock) {
			b.Due = min(b.Due, clock.Now)
			s.byDue.Put(b)
		}
	}
}

func isDueWhenQuietEnds(p *policy.Policy, b *work.Batch, clock work.Clock) bool {
	until, quiet := p.Quiet(b.Lane, clock.Wall)
	return quiet && clock.FromWall(until) == b.Due
}

// Offer takes a batch that has its lane, and returns what to release, or nil.
// An urgent batch skips ticks, and takes its thread's entry with it. A batch
// that is exempt also skips an instant budget. Nothing skips quiet hours.
func (s *Entries) Offer(p *policy.Policy, c *policy.Cadence, b *work.Batch, urgent, exempt bool, clock work.Clock) *work.Batch {
	if entry := s.byThread[b.Thread]; entry != nil {
		// A batch that could go now must not wait for the tick of routine work in its thread.
		goesNow := urgent || c.Instant() && (exempt || entry.Extra().Schedule != 0 && b.Lane < entry.Lane && s.admit(c, b, clock.Now))
		return s.join(p, entry, b, goesNow, clock)
	}
	tick, scheduled := p.Tick(c, clock.Wall)
	until, quiet := p.Quiet(b.Lane, clock.Wall)
	switch {
	case scheduled && !urgent:
		s.enter(c, b, clock.FromWall(tick))
		s.set.Defer(b, event.ReasonScheduledCadence)
	case quiet:
		s.enter(c, b, clock.Now)
		s.holdWhileQuiet(b, clock.FromWall(until))
	case c.Instant() && !exempt && !s.admit(c, b, clock.Now):
		s.waitForToken(c, b, clock.Now)
	default:
		return b
	}
	return nil
}

func (s *Entries) join(p *policy.Policy, entry, b *work.Batch, urgent bool, clock work.Clock) *work.Batch {
	raised := b.Lane < entry.Lane
	entry.Lane = min(entry.Lane, b.Lane)
	s.set.Touch(entry)
	if _, quiet := p.Quiet(entry.Lane, clock.Wall); urgent && !quiet {
		s.set.Join(entry, b)
		s.Remove(entry)
		return entry
	}
	if entry.Is(work.QuietHeld) {
		s.set.Mark(b, work.QuietHours)
	}
	if entry.Is(work.QuietHeld) || entry.Extra().Schedule != 0 {
		s.set.Defer(b, event.ReasonScheduledCadence)
	} else {
		s.set.Defer(b, event.ReasonOverBudget)
	}
	s.set.Join(entry, b)
	if raised && entry.Is(work.QuietHeld) {
		s.putOff(entry, clock.Now) // its new lane may not be quiet
	}
	return nil
}

func (s *Entries) enter(c *policy.Cadence, b *work.Batch, due int64) {
	s.set.Move(b, work.Cadence)
	b.Due, *b.Extra() = due, work.Extra{Key: c.Key, Schedule: c.Version}
	s.Restore(b)
}

func (s *Entries) putOff(b *work.Batch, due int64) {
	s.leaveLine(b)
	b.Due = due
	s.byDue.Put(b)
	s.set.Touch(b)
}

// holdWhileQuiet holds an entry until quiet hours end. A large one stays due until all of
// its events have been marked.
func (s *Entries) holdWhileQuiet(b *work.Batch, until int64) {
	if b.Is(work.QuietHeld) || s.set.Update(b, eventsAtOnce, func(h *work.History) {
		h.Rules |= work.QuietHours
		h.Defer(event.ReasonScheduledCadence)
	}) {
		b.Flags |= work.QuietHeld
		s.putOff(b, until)
	}
}

// Wake returns when the next entry is due.
func (s *Entries) Wake() int64 { return s.byDue.Wake() }
