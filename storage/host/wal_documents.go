package host

import (
	"context"

	"github.com/goccy/go-json"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// This file keeps each key's document for the write-ahead log.
//
// A Put on condition of absence would succeed in any user's database, and again
// after a delete. So no value is ever written that way. A key's document starts as
// a tombstone, is never deleted, and changes only on condition of its version.

// A tombstone is the document of a key that has no value.
type tombstone struct {
	State string `json:"teq_state"` // always stateAbsent
	// Token is random, and is set until the new document is known to be in its own
	// database. A document that a swap sent to another database keeps its token. It also
	// stays at its first version, which no write ever expects, so it never gets a value.
	Token string `json:"teq_token,omitempty"`
}

const stateAbsent = "absent"

func withoutTombstones(ids idRange) filter {
	return allOf(ids.filter(), filter{Op: "ne", Field: "teq_state", Value: stateAbsent})
}

// A document is what a database has for a key. Its version is 0 if it has nothing.
type document struct {
	revision
	token string // see [tombstone]
}

func documentOf(r *record) document {
	var t tombstone
	if json.Unmarshal(r.doc(), &t) == nil && t.State == stateAbsent {
		return document{revision{version: r.Version}, t.Token}
	}
	return document{revision: revision{r.value(), r.Version}}
}

// find returns this database's document for key.
func (db *writeAheadLog) find(ctx context.Context, key string) (document, error) {
	found, err := db.get(ctx, collectionOf(key), db.documentID(key))
	if err != nil {
		return document{}, err
	}
	if found != nil {
		if d := documentOf(found); d.token == "" {
			return d, nil
		}
	}
	return db.findWithAnchor(ctx, key) // Another database could have given that answer.
}

// findWithAnchor asks for a document and the anchor in one query, so that the reply
// shows which database gave it. It is slower than a Get.
func (db *writeAheadLog) findWithAnchor(ctx context.Context, key string) (document, error) {
	id, anchor := db.documentID(key), db.documentID(anchorKey)
	reply, err := db.list(ctx, collectionOf(key), filter{Op: "in", Field: idField, Values: []string{id, anchor}}, 2)
	if err != nil {
		return document{}, err
	}
	var found document
	for _, item := range reply.Items {
		if item.id() == anchor {
			return found, nil
		}
		found = documentOf(&item)
		if found.token == "" {
			return found, nil
		}
	}
	return document{}, storage.ErrSwitched
}

// reserve returns a version of key's document that no other database has. D is what find
// returned for the key. If that is no document, reserve creates one.
func (db *writeAheadLog) reserve(ctx context.Context, key string, d document) (version uint64, err error) {
	collection, id := collectionOf(key), db.documentID(key)
	for range attempts {
		switch {
		case d.version == 0:
			_, err = db.put(ctx, collection, id, encode(tombstone{State: stateAbsent, Token: newID()}), 0)
		case d.token != "":
			var confirmed *record
			confirmed, err = db.patch(ctx, collection, id, equals("teq_token", d.token), `{"teq_token":null}`)
			if err == nil && confirmed != nil {
				return confirmed.Version, nil
			}
		default:
			return d.version, nil
		}
		if err != nil {
			return 0, err
		}
		if d, err = db.findWithAnchor(ctx, key); err != nil {
			return 0, err
		}
	}
	return 0, failed("commit", errKeptChanging)
}

// replace copies a logged write to its document, unless that has been done.
func (db *writeAheadLog) replace(ctx context.Context, w loggedWrite) error {
	doc := encode(tombstone{State: stateAbsent})
	if w.Value != nil {
		doc = encode(valueDocument{w.Value})
	}
	version := w.Version
	for range attempts {
		next, err := db.put(ctx, collectionOf(w.Key), db.documentID(w.Key), doc, version)
		if err != nil || next != 0 {
			return err
		}
		// Either the write has been copied already, or another database refused it.
		found, err := db.find(ctx, w.Key)
		if err != nil || found.version > w.Version && found.token == "" {
			return err
		}
		if found.version != version { // Something outside the module removed the document.
			if version, err = db.reserve(ctx, w.Key, found); err != nil {
				return err
			}
		}
	}
	return failed("commit", errKeptChanging)
}
