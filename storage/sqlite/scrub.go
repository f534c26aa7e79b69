package sqlite

import (
	"context"
	"errors"
	"time"
)

// The write-ahead log keeps old pages, deleted values included, until it is
// emptied. Commits are slower while it grows again, so a scrub waits for a lull.
const (
	scrubLull    = 10 * time.Second
	scrubMaxWait = 10 * time.Minute
)

// A scrubSchedule is idle when its timer is nil, so an idle store never wakes.
type scrubSchedule struct {
	timer       *time.Timer
	first, last time.Time // of the commits since the last scrub
}

// stop reports whether a scrub was waiting.
func (s *scrubSchedule) stop() bool {
	if s.timer == nil {
		return false
	}
	s.timer.Stop()
	s.timer = nil
	return true
}

// scheduleScrub notes a commit. The caller has the turn.
func (s *Store) scheduleScrub() {
	s.scrub.last = time.Now()
	if s.scrub.timer == nil {
		s.scrub.first = s.scrub.last
		s.scrub.timer = time.AfterFunc(scrubLull, s.scrubIfDue)
	}
}

// scrubIfDue has nobody to report to. A scrub that fails is tried again, and
// commits meet any lasting fault themselves.
func (s *Store) scrubIfDue() {
	_ = s.use(context.Background(), "scrub", func(t *table) error {
		due := time.Since(s.scrub.last) >= scrubLull || time.Since(s.scrub.first) >= scrubMaxWait
		if due && t.emptyLog() == nil {
			s.scrub.stop()
		} else {
			s.scrub.timer.Reset(scrubLull)
		}
		return nil
	})
}

// emptyLog moves the log into the file and cuts it to nothing, without waiting.
func (t *table) emptyLog() error {
	blocked, err := first[int64](t.connection, "PRAGMA wal_checkpoint(TRUNCATE)")
	if blocked != 0 {
		return errors.New("another handle is using the log")
	}
	return err
}
