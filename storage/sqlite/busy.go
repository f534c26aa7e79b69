package sqlite

import (
	"context"
	"errors"
	"time"

	sqlite3 "modernc.org/sqlite/lib"
)

// SQLite keeps no queue of writers, so one that commits without a pause would
// starve the rest. A writer that finds the file busy therefore changes a signal
// file, and the others wait this long before their next commit.
const yieldTime = time.Millisecond

// busyLimit bounds the wait for a process that has stalled in a transaction.
const busyLimit = 10 * time.Second

// isBusy reports whether err only means that another handle was in the way.
func isBusy(err error) bool { return code(err) == sqlite3.SQLITE_BUSY || errors.Is(err, errLogInUse) }

// whileBusy stands in for SQLite's busy timeout, whose sleeps grow to 100 ms and
// so miss the short gaps between a busy owner's commits.
func whileBusy(ctx context.Context, try func() error) error {
	for waited := time.Duration(0); ctx.Err() == nil; {
		err := try()
		if !isBusy(err) || waited >= busyLimit {
			return err
		}
		pause := min(100*time.Microsecond+waited/8, 5*time.Millisecond)
		start := time.Now()
		time.Sleep(pause)
		waited += time.Since(start)
	}
	return ctx.Err()
}
