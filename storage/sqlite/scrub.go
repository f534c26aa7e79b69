package sqlite

import (
	"context"
	"errors"
	"time"
)

// The write-ahead log keeps old pages, deleted values included, until it is
// emptied. Commits are slower while it grows again, so that waits until the store is idle.
const (
	scrubLull    = 10 * time.Second
	scrubMaxWait = 10 * time.Minute
)

// When SQLite moves a row to another page it may leave a copy in the unused
// middle of the first, which secure_delete never sees. Only a rewrite of the
// file removes those. It holds up commits, so a large file goes without.
const (
	rewriteDelay    = 30 * time.Minute
	rewriteMaxBytes = 16 << 20
)

// A scrubSchedule has no timer when nothing is owed, so an idle store never wakes.
type scrubSchedule struct {
	timer       *time.Timer
	lastCommit  time.Time
	logged      time.Time // the first commit since the log was emptied, or zero
	unrewritten time.Time // the first commit since the file was rewritten, or zero
}

// stop cancels the timer, and reports whether the log has commits in it.
func (s *scrubSchedule) stop() bool {
	if s.timer != nil {
		s.timer.Stop()
		s.timer = nil
	}
	return !s.logged.IsZero()
}

// scheduleScrub notes a commit. The caller holds the mutex.
func (s *Store) scheduleScrub() {
	now := time.Now()
	s.scrub.lastCommit = now
	if s.scrub.unrewritten.IsZero() {
		s.scrub.unrewritten = now
	}
	if s.scrub.logged.IsZero() {
		s.scrub.logged = now
		s.scrubAfter(scrubLull)
	}
}

// scrubAfter has nobody to report to. Commits meet any lasting fault themselves.
func (s *Store) scrubAfter(delay time.Duration) {
	s.scrub.stop()
	s.scrub.timer = time.AfterFunc(delay, func() { _ = s.use(context.Background(), "scrub", s.scrubIfDue) })
}

func (s *Store) scrubIfDue(t *table) error {
	plan := &s.scrub
	if time.Since(plan.lastCommit) < scrubLull && time.Since(plan.logged) < scrubMaxWait {
		s.scrubAfter(scrubLull)
		return nil
	}
	if !plan.unrewritten.IsZero() && time.Since(plan.unrewritten) >= rewriteDelay {
		plan.unrewritten = time.Time{}
		if t.rewrite() != nil {
			plan.unrewritten = time.Now()
		}
	}
	if err := t.emptyLog(); err != nil {
		s.scrubAfter(scrubLull)
		return err
	}
	plan.logged = time.Time{}
	plan.stop()
	if !plan.unrewritten.IsZero() {
		s.scrubAfter(rewriteDelay - time.Since(plan.unrewritten))
	}
	return nil
}

// emptyLog moves the log into the file and cuts it to nothing, without waiting.
func (t *table) emptyLog() error {
	blocked, err := first[int64](t.connection, "PRAGMA wal_checkpoint(TRUNCATE)")
	if blocked != 0 {
		return errors.New("another handle is using the log")
	}
	return err
}

func (t *table) rewrite() error {
	used, err := first[int64](t.connection, "SELECT page_count - freelist_count FROM pragma_page_count, pragma_freelist_count")
	if err != nil || used*pageBytes > rewriteMaxBytes {
		return err
	}
	return t.exec("VACUUM")
}
