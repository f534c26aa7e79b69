package host

import (
	"bytes"
	"context"
	"fmt"

	"github.com/goccy/go-json"
	"golang.org/x/sync/semaphore"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// writeAheadLog is the protocol for a host that can change only one document at a
// time. The log is the anchor in the main collection, and holds at most one batch:
//
//  1. The whole batch is put into the anchor, on condition of the version at which
//     the anchor was empty. This is the commit. It fails if a rival has committed
//     since, and in any other database, because that has no such anchor.
//  2. Each write is copied to its key's document, on condition of the version that
//     the document had before the commit. So a repeated or late copy does nothing.
//  3. The anchor is emptied.
//
// Every operation first finishes a batch that it finds in the log, so nobody sees
// half of one after a crash.
type writeAheadLog struct {
	*database
	// busy keeps this handle's goroutines from repeating each other's work.
	// Correctness rests on the versions alone.
	busy *semaphore.Weighted
}

func newWriteAheadLog(db *database) *writeAheadLog {
	return &writeAheadLog{database: db, busy: semaphore.NewWeighted(1)}
}

type anchorDocument struct {
	Writes []loggedWrite `json:"teq_writes,omitempty"`
}

type loggedWrite struct {
	Key     string `json:"key"`
	Version uint64 `json:"version"`         // of the document that it replaces
	Value   []byte `json:"value,omitempty"` // nil for a delete
}

func (db *writeAheadLog) read(ctx context.Context, key string) (revision, error) {
	if err := db.catchUp(ctx); err != nil {
		return revision{}, err
	}
	found, err := db.find(ctx, key)
	return found.revision, err
}

func (db *writeAheadLog) scan(ctx context.Context, collection, prefix string, visit func(string, []byte) error) error {
	if err := db.catchUp(ctx); err != nil {
		return err
	}
	return db.scanRecords(ctx, collection, prefix, withoutTombstones, visit)
}

func (db *writeAheadLog) commit(ctx context.Context, batch storage.Batch) error {
	if err := db.busy.Acquire(ctx, 1); err != nil {
		return err
	}
	defer db.busy.Release(1)
	for range attempts {
		empty, err := db.replay(ctx)
		if err != nil {
			return err
		}
		writes, err := db.prepare(ctx, batch)
		if err != nil {
			return err
		}
		logged, err := db.put(ctx, mainCollection, db.documentID(anchorKey), encode(anchorDocument{writes}), empty)
		if err != nil {
			return err
		}
		if logged != 0 {
			// The batch is durable. If finishing it fails, the next operation does that.
			_ = db.finish(ctx, writes, logged)
			return nil
		}
	}
	return failed("commit", errKeptChanging)
}

// prepare tests a batch's conditions, and returns its writes as the log holds
// them. What it reads stays true for as long as the anchor does not change.
func (db *writeAheadLog) prepare(ctx context.Context, batch storage.Batch) ([]loggedWrite, error) {
	wanted := make(map[string][]byte, len(batch.Conditions))
	for _, c := range batch.Conditions {
		wanted[c.Key] = c.Value
	}
	// Nothing is reserved until every condition is known to hold.
	documents := make([]document, len(batch.Writes))
	for i, w := range batch.Writes {
		found, err := db.find(ctx, w.Key)
		if err != nil {
			return nil, err
		}
		if value, conditional := wanted[w.Key]; conditional && !bytes.Equal(found.value, value) {
			return nil, storage.ErrConflict
		}
		documents[i] = found
	}
	var writes []loggedWrite
	for i, w := range batch.Writes {
		if bytes.Equal(documents[i].value, w.Value) {
			continue
		}
		version, err := db.reserve(ctx, w.Key, documents[i])
		if err != nil {
			return nil, err
		}
		writes = append(writes, loggedWrite{Key: w.Key, Version: version, Value: w.Value})
	}
	return writes, nil
}

// catchUp brings the documents up to the latest commit, ahead of a read.
func (db *writeAheadLog) catchUp(ctx context.Context) error {
	if err := db.busy.Acquire(ctx, 1); err != nil {
		return err
	}
	defer db.busy.Release(1)
	_, err := db.replay(ctx)
	return err
}

// replay finishes any batch in the log, and returns the empty anchor's version.
func (db *writeAheadLog) replay(ctx context.Context) (version uint64, err error) {
	for range attempts {
		anchor, err := db.get(ctx, mainCollection, db.documentID(anchorKey))
		if err != nil {
			return 0, err
		}
		if anchor == nil {
			return 0, storage.ErrSwitched
		}
		var log anchorDocument
		if json.Unmarshal(anchor.doc(), &log) != nil {
			return 0, failed("read", fmt.Errorf("document %s in %s is damaged", anchor.id(), mainCollection))
		}
		if len(log.Writes) == 0 {
			return anchor.Version, nil
		}
		if err := db.finish(ctx, log.Writes, anchor.Version); err != nil {
			return 0, err
		}
	}
	return 0, failed("read", errKeptChanging)
}

// finish copies a logged batch to its documents, and empties the log if the
// anchor still has the version that held the batch.
func (db *writeAheadLog) finish(ctx context.Context, writes []loggedWrite, logged uint64) error {
	for _, w := range writes {
		if err := db.replace(ctx, w); err != nil {
			return err
		}
	}
	_, err := db.put(ctx, mainCollection, db.documentID(anchorKey), encode(anchorDocument{}), logged)
	return err
}
