package backlog

import "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"

// A Purge removes from the store what has been deleted from the state, and would
// otherwise wait for later traffic to overwrite it: old rows of the log, and released
// bodies. It is kept in the head record, so a crash does not cancel one.
type Purge struct {
	dueAt   int64 // zero if none is owed
	running bool
}

// Fields implements [record.Value].
func (p *Purge) Fields(c *record.Coder) {
	record.Int(c, &p.dueAt)
	record.Bool(c, &p.running)
}

// Unfinished reports whether a purge is owed or under way.
func (p *Purge) Unfinished() bool { return p.running || p.dueAt != 0 }

// Purging reports whether a purge is due or under way.
func (s *Backlog) Purging() bool { return s.Purge.running || s.purgeIsDue() }

func (s *Backlog) purgeIsDue() bool {
	return s.Purge.dueAt != 0 && s.Purge.dueAt <= max(1, s.Clock.Now)
}

// PurgeWithin has a purge start after waitMS at the latest. It writes the whole state
// again, so waiting lets many deletions share one.
func (s *Backlog) PurgeWithin(waitMS int64) {
	if due := max(1, s.Clock.Now+waitMS); s.Purge.dueAt == 0 || due < s.Purge.dueAt {
		s.Purge.dueAt = due
		s.RootChanged = true
	}
}

// AdvancePurge starts a purge that is due, and ends one that has nothing left to do.
// It comes at the start of a step.
func (s *Backlog) AdvancePurge() {
	switch p := s.Purge; {
	case s.purgeIsDue():
		*p = Purge{running: true}
		s.Log.StartPurge()
		s.Bodies.EraseNow()
		s.RootChanged = true
	case p.running && !s.Log.Purging() && !s.Bodies.Erasing() && !s.Ledger.Busy():
		p.running = false
		s.RootChanged = true
	}
	s.More = s.More || s.Purge.running
}
