package sqlite

import (
	"context"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// checkpointPages is the size at which the log is copied into the file. SQLite
// would do that inside the commit that reaches it, and keep that caller waiting for
// two more syncs. So it is done behind the commit, and SQLite's own threshold is
// only for when the estimate falls short.
const checkpointPages = 1000

// noteLogged estimates what a commit has added to the log, and starts a checkpoint
// if one is due. The caller has the turn.
func (s *Store) noteLogged(batch storage.Batch) {
	bytes := 0
	for _, w := range batch.Writes {
		bytes += pageBytes + len(w.Value)
	}
	if s.loggedPages += 1 + bytes/pageBytes; s.loggedPages < checkpointPages {
		return
	}
	s.loggedPages = 0
	s.checkpoints.Go(func() {
		// Commits meet any lasting fault themselves.
		_ = s.use(context.Background(), "checkpoint", func(t *table) error { return t.exec("PRAGMA wal_checkpoint(PASSIVE)") })
	})
}
