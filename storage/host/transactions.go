package host

import (
	"bytes"
	"context"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/internal/versions"
)

// transactions is the protocol for a host that commits a batch of documents
// atomically, under checks of their versions.
type transactions struct {
	*database
	dialect  dialect
	anchored uint64 // the anchor's version, which never changes
	versions versions.Cache
}

// anchorCheck holds in this database alone.
func (db *transactions) anchorCheck() versionCheck {
	return expect(mainCollection, db.documentID(anchorKey), db.anchored)
}

// present returns [storage.ErrSwitched] if another database answers.
func (db *transactions) present(ctx context.Context) error {
	anchor, err := db.get(ctx, mainCollection, db.documentID(anchorKey))
	if err == nil && (anchor == nil || anchor.Version != db.anchored) {
		return storage.ErrSwitched
	}
	return err
}

// read returns what this database holds under key.
func (db *transactions) read(ctx context.Context, key string) (revision, error) {
	collection, id := collectionOf(key), db.documentID(key)
	for range attempts {
		found, err := db.get(ctx, collection, id)
		if err != nil {
			return revision{}, err
		}
		if found != nil {
			return revision{found.value(), found.Version}, nil
		}
		// "Not found" could have come from any database. Only a batch can test the absence
		// and the anchor at one instant. In case the host refuses a batch without an op, it
		// deletes a document that never exists.
		results, err := db.apply(ctx,
			[]versionCheck{db.anchorCheck(), expect(collection, id, 0)},
			[]op{db.dialect.write(mainCollection, db.documentID(anchorKey+"none"), nil)})
		if err != nil || results != nil {
			return revision{}, err
		}
		if err := db.present(ctx); err != nil {
			return revision{}, err
		}
	}
	return revision{}, failed("read", errKeptChanging)
}

func (db *transactions) scan(ctx context.Context, collection, prefix string, visit func(string, []byte) error) error {
	return db.scanRecords(ctx, collection, prefix, idRange.filter, visit)
}

// commit turns each condition on a value into a check of the version that had
// that value. A refusal may mean a false condition, a version that has moved on
// or another database, so it looks again to tell which.
func (db *transactions) commit(ctx context.Context, batch storage.Batch) error {
	if len(batch.Writes) == 0 {
		return db.present(ctx)
	}
	ops := make([]op, len(batch.Writes))
	for i, w := range batch.Writes {
		var doc []byte
		if w.Value != nil {
			doc = encode(valueDocument{w.Value})
		}
		ops[i] = db.dialect.write(collectionOf(w.Key), db.documentID(w.Key), doc)
	}
	for attempt := range attempts {
		checks, err := db.checks(ctx, batch.Conditions, attempt == 0)
		if err != nil {
			return err
		}
		results, err := db.apply(ctx, checks, ops)
		if err != nil {
			return err
		}
		if results != nil {
			db.versions.Remember(batch, func(i int) uint64 { return results[i].Version })
			return nil
		}
		if err := db.present(ctx); err != nil {
			return err
		}
	}
	return failed("commit", errKeptChanging)
}

// checks returns the checks for a batch, or [storage.ErrConflict] if it reads a value that
// breaks a condition. At the first attempt it reads as little as it can: it trusts the
// cache, and takes it that a key which should be absent is so.
func (db *transactions) checks(ctx context.Context, conditions []storage.Condition, firstAttempt bool) ([]versionCheck, error) {
	checks := []versionCheck{db.anchorCheck()}
	for _, c := range conditions {
		version, cached := db.versions.Lookup(c)
		if !firstAttempt || !cached && c.Value != nil {
			found, err := db.read(ctx, c.Key)
			if err != nil {
				return nil, err
			}
			if !bytes.Equal(found.value, c.Value) {
				return nil, storage.ErrConflict
			}
			version = found.version
		}
		checks = append(checks, expect(collectionOf(c.Key), db.documentID(c.Key), version))
	}
	return checks, nil
}
