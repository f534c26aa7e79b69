package sqlite

import (
	"context"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// At either of these sizes the log is copied into the file, and then starts again
// from its beginning. SQLite would do that inside a commit, and keep that caller
// waiting for two more syncs. Here a goroutine does it after the commit has returned.
// SQLite's own threshold is set higher, in case the estimate of the log's size is too low.
const (
	checkpointPages = 1000
	// A small commit takes twice as long if it extends the log's file, which is cut to
	// nothing whenever the store has been idle. An early checkpoint lets small commits
	// write over the start of that file instead.
	checkpointCommits = 100
)

// A logSize is an estimate of what this handle has logged since its last checkpoint.
type logSize struct{ pages, commits int }

// noteLogged starts a checkpoint if a commit has made one due. The caller holds the mutex.
func (s *Store) noteLogged(batch storage.Batch) {
	bytes := 0
	for _, w := range batch.Writes {
		bytes += pageBytes + len(w.Value)
	}
	s.logged = logSize{s.logged.pages + 1 + bytes/pageBytes, s.logged.commits + 1}
	if s.logged.pages < checkpointPages && s.logged.commits < checkpointCommits {
		return
	}
	s.logged = logSize{}
	s.checkpoints.Go(func() {
		// If the disk stays faulty, the next commit reports that.
		_ = s.use(context.Background(), "checkpoint", func(t *table) error { return t.exec("PRAGMA wal_checkpoint(PASSIVE)") })
	})
}
