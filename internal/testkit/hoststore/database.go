package hoststore

import (
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/goccy/go-json"
)

// A database is one user's rows, by collection and id.
type database map[string]map[string]row

// A row outlives its document, so that versions go on growing after a delete.
type row struct {
	id        string
	version   uint64
	doc       json.RawMessage // nil once deleted
	createdMS int64
	updatedMS int64
}

func newDatabase() database {
	db := database{}
	for _, collection := range granted {
		db[collection] = map[string]row{}
	}
	return db
}

// write puts a document, or deletes it if doc is nil, and returns its row.
func (db database) write(collection, id string, doc json.RawMessage) row {
	r := db[collection][id]
	r.updatedMS = time.Now().UnixMilli()
	if r.doc == nil {
		r.createdMS = r.updatedMS
	}
	r.id, r.doc = id, doc
	r.version++
	db[collection][id] = r
	return r
}

// find visits the documents that match, in order of id.
func (db database) find(collection string, f filter) iter.Seq[row] {
	ids := slices.Clone(f.ids)
	if ids == nil {
		ids = slices.Collect(maps.Keys(db[collection]))
	}
	slices.Sort(ids)
	return func(yield func(row) bool) {
		for _, id := range slices.Compact(ids) {
			if r := db[collection][id]; r.doc != nil && f.matches(r) && !yield(r) {
				return
			}
		}
	}
}

func (db database) clone() database {
	clone := database{}
	for collection, rows := range db {
		clone[collection] = maps.Clone(rows)
	}
	return clone
}
