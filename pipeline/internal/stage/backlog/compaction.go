package backlog

import "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"

// A Compaction removes from the store what has been deleted from the state, and would
// otherwise wait for later traffic to overwrite it: old rows of the log, and released
// bodies. It is kept in the head record, so a crash does not cancel one.
type Compaction struct {
	dueAt   int64 // zero if none is owed
	running bool
}

// Fields implements [record.Value].
func (c *Compaction) Fields(coder *record.Coder) {
	record.Int(coder, &c.dueAt)
	record.Bool(coder, &c.running)
}

// Unfinished reports whether a compaction is owed or under way.
func (c *Compaction) Unfinished() bool { return c.running || c.dueAt != 0 }

// Compacting reports whether a compaction is due or under way.
func (s *Backlog) Compacting() bool { return s.Compaction.running || s.compactionIsDue() }

func (s *Backlog) compactionIsDue() bool {
	return s.Compaction.dueAt != 0 && s.Compaction.dueAt <= max(1, s.Clock.Now)
}

// CompactWithin has a compaction start after waitMS at the latest. It writes the whole state
// again, so waiting lets many deletions share one.
func (s *Backlog) CompactWithin(waitMS int64) {
	if due := max(1, s.Clock.Now+waitMS); s.Compaction.dueAt == 0 || due < s.Compaction.dueAt {
		s.Compaction.dueAt = due
		s.RootChanged = true
	}
}

// AdvanceCompaction starts a compaction that is due, and ends one that has nothing left to do.
// It comes at the start of a step.
func (s *Backlog) AdvanceCompaction() {
	switch c := s.Compaction; {
	case s.compactionIsDue():
		*c = Compaction{running: true}
		s.Log.StartCompaction()
		s.Bodies.EraseNow()
		s.RootChanged = true
	case c.running && !s.Log.Compacting() && !s.Bodies.Erasing() && !s.Ledger.Busy():
		c.running = false
		s.RootChanged = true
	}
	s.More = s.More || s.Compaction.running
}
