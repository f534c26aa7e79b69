package sqlite

import (
	"context"
	"errors"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// SQLite's secure_delete overwrites a deleted value, but copies can remain in two
// places: in the write-ahead log, and in the unused middle of a page (see gaps.go).
// Scrubbing removes both. It runs at three times: after a handle's first commit, in case
// a crash has left copies; on the schedule below; and on Close.
const (
	// Commits are slower while an emptied log grows again, so emptying it waits until
	// the store has been idle for scrubIdle, or at most for scrubMaxWait.
	scrubIdle    = 10 * time.Second
	scrubMaxWait = 10 * time.Minute

	// Clearing the gaps reads the whole file, so it is done only this long after a commit.
	gapsDelay = 15 * time.Minute

	// closeWait is how long Close waits for another process to get out of the way.
	closeWait = 2 * time.Second
)

// A scrubSchedule says what is left to scrub, and when. It has a timer only while
// something is left, so an idle store never wakes.
type scrubSchedule struct {
	timer      *time.Timer
	started    bool // the scrub for what earlier handles left has begun, or the file is new
	lastCommit time.Time
	logSince   time.Time // the first commit since the log was emptied, or zero
	gapsSince  time.Time // the first commit since a pass over the gaps began, or zero
	nextPage   int64     // where that pass goes on, or 0 if none is under way
}

func (p *scrubSchedule) stopTimer() {
	if p.timer != nil {
		p.timer.Stop()
		p.timer = nil
	}
}

func (p *scrubSchedule) beginGaps() {
	p.gapsSince = time.Time{}
	p.nextPage = firstTablePage
}

// scheduleScrub notes a commit that is about to be tried. The caller holds the mutex.
func (s *Store) scheduleScrub() {
	now := time.Now()
	s.scrub.lastCommit = now
	if s.scrub.gapsSince.IsZero() {
		s.scrub.gapsSince = now
	}
	if s.scrub.logSince.IsZero() {
		s.scrub.logSince = now
		s.scrubAfter(scrubIdle)
	}
}

// scrubAtStart follows each successful commit, and acts on the first. A small file
// is clean when it returns, and the rest of a large one follows between commits.
func (s *Store) scrubAtStart(t *table) {
	if !s.scrub.started {
		s.scrub.started = true
		s.scrub.beginGaps()
		s.scrubStep(t)
	}
}

func (s *Store) scrubAfter(delay time.Duration) {
	s.scrub.stopTimer()
	s.scrub.timer = time.AfterFunc(delay, func() {
		_ = s.use(context.Background(), "scrub", func(t *table) error { // It fails only after Close.
			s.scrubIfDue(t)
			return nil
		})
	})
}

func (s *Store) scrubIfDue(t *table) {
	plan := &s.scrub
	switch {
	case plan.nextPage != 0:
	case time.Since(plan.lastCommit) < scrubIdle && time.Since(plan.logSince) < scrubMaxWait:
		s.scrubAfter(scrubIdle)
		return
	case !plan.gapsSince.IsZero() && time.Since(plan.gapsSince) >= gapsDelay:
		_ = t.shrink() // It only saves space.
		plan.beginGaps()
	}
	s.scrubStep(t)
}

// scrubStep does a short part of the work, and sets the timer for the next. It has
// nobody to report a failure to, so it tries again later.
func (s *Store) scrubStep(t *table) {
	plan := &s.scrub
	switch err := plan.advance(t); {
	case err != nil:
		s.scrubAfter(scrubIdle)
	case plan.nextPage != 0:
		s.scrubAfter(yieldTime)
	case !plan.gapsSince.IsZero():
		s.scrubAfter(gapsDelay - time.Since(plan.gapsSince))
	default:
		plan.stopTimer()
	}
}

// advance clears the gaps of the next pages, and empties the log after the last.
func (p *scrubSchedule) advance(t *table) error {
	if p.nextPage != 0 {
		next, err := t.clearGaps(p.nextPage)
		if err != nil {
			return err
		}
		p.nextPage = next
	}
	if p.nextPage != 0 {
		return nil
	}
	if err := t.emptyLog(); err != nil {
		return err
	}
	p.logSince = time.Time{}
	return nil
}

// finish scrubs all that is left, for Close. If the disk fails or another process
// stays in the way, the rest is left to the next handle that commits.
func (p *scrubSchedule) finish(t *table) {
	if p.timer == nil {
		return
	}
	p.stopTimer()
	if !p.gapsSince.IsZero() {
		p.beginGaps()
	}
	for {
		ctx, cancel := context.WithTimeout(context.Background(), closeWait)
		err := whileBusy(ctx, func() error { return p.advance(t) })
		cancel()
		if err != nil || p.nextPage == 0 {
			return
		}
		time.Sleep(yieldTime)
	}
}

// Scrub implements [storage.Scrubber]. It reads the whole file, a part at a time, so
// commits go on meanwhile.
func (s *Store) Scrub(ctx context.Context) error {
	if s.readOnly {
		return s.failed("scrub", storage.ErrReadOnly)
	}
	for begun, done := false, false; !done; time.Sleep(yieldTime) {
		err := s.use(ctx, "scrub", func(t *table) error {
			if !begun {
				s.scrub.beginGaps()
				begun = true
			}
			err := s.scrub.advance(t)
			done = s.scrub.nextPage == 0
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

var errLogInUse = errors.New("another handle is using the log")

// emptyLog moves the log into the file and cuts it to nothing, without waiting.
func (t *table) emptyLog() error {
	blocked, err := first[int64](t.connection, "PRAGMA wal_checkpoint(TRUNCATE)")
	if blocked != 0 {
		return errLogInUse
	}
	if err == nil {
		t.recorder.Clear()
	}
	return err
}

// shrinkMaxBytes bounds a rewrite of the file, which holds up commits and is built
// in memory.
const shrinkMaxBytes = 16 << 20

// shrink gives back the space of a file that is mostly free, as after a backlog.
func (t *table) shrink() error {
	worthwhile, err := first[int64](t.connection,
		"SELECT freelist_count > page_count / 2 AND page_count - freelist_count <= ? FROM pragma_page_count, pragma_freelist_count",
		int64(shrinkMaxBytes/pageBytes))
	if err != nil || worthwhile == 0 {
		return err
	}
	return t.exec("VACUUM")
}
