package sqlite

import (
	"math/rand/v2"
	"path/filepath"

	"github.com/tinyhumansai/tinyeventqueues/storage/internal/localfile"
)

// SQLite does not number its commits, so one row of the table does. Its namespace is empty,
// which no handle's can be. Comparing that row with the store's marker shows whether the
// write-ahead log has lost commits, as package localfile explains.
var counterRow = rowName{namespace: "", key: "commit"}

func (t *table) readCounter() (localfile.Commit, error) {
	value, err := first[[]byte](t.connection, getSQL, counterRow.namespace, counterRow.key)
	return localfile.ParseCommit(value), err
}

// countCommit gives the open transaction the next number.
func (t *table) countCommit() error {
	// Most often this handle made the last commit too, and then one statement does.
	next := localfile.Commit{Store: t.lastCommit.Store, Number: t.lastCommit.Number + 1}
	rows, err := t.change(swapSQL, next.Bytes(), counterRow.namespace, counterRow.key, t.lastCommit.Bytes())
	if err == nil && rows == 0 {
		next, err = t.readCounter()
		if err != nil {
			return err
		}
		if next.Number == 0 {
			next.Store = rand.Uint64()
		}
		next.Number++
		err = t.exec(putSQL, counterRow.namespace, counterRow.key, next.Bytes())
	}
	t.lastCommit = next
	return err
}

// checkLastCommit refuses a file that lacks commits which were acknowledged.
func (t *table) checkLastCommit(path string) error {
	// The marker is read first, since another process may be committing.
	recorded := markersOf(path).LastCommit()
	found, err := t.readCounter()
	if err != nil {
		return err
	}
	return lostCommits(path, recorded, found)
}

// lostCommits returns an error if the commit found in the file is before the recorded one.
func lostCommits(path string, recorded, found localfile.Commit) error {
	anotherStore := found.Number > 0 && found.Store != recorded.Store
	if anotherStore || found.Number >= recorded.Number {
		return nil
	}
	log := filepath.Base(path) + "-wal"
	cause := log + " has been removed or emptied, or the file has been replaced by an older copy"
	if hasLog(path) {
		cause = "the end of " + log + ` is damaged or cut off, and "tinyeventqueues check --repair" may still read it`
	}
	return markersOf(path).LostCommits(recorded.Number-found.Number, cause)
}
