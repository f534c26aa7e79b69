package openhuman

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/goccy/go-json"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage/host"
)

// The host gives at most pageItems documents or dead letters in one reply. Work is
// committed commitItems at a time, so that it is soon out of upstream's storage.
const (
	pageItems   = 1000
	commitItems = 64
)

// importWaiting imports the work that passed upstream's gate and is not yet a turn.
func (m *migration) importWaiting(ctx context.Context) error {
	for _, from := range []struct {
		collection string
		place      event.Place
	}{
		{digestCollection, event.PlaceDigest},
		{stagedCollection, event.PlaceCadence},
		{buffersCollection, event.PlaceBuffer},
	} {
		records, err := m.readWaiting(ctx, from.collection, from.place)
		if err != nil {
			return err
		}
		for some := range slices.Chunk(records, commitItems) {
			if err := m.commit(ctx, some); err != nil {
				return err
			}
		}
	}
	return nil
}

// readWaiting returns the batches of a collection that have events, oldest first.
func (m *migration) readWaiting(ctx context.Context, collection string, place event.Place) (records []record, err error) {
	since := map[string]uint64{}
	err = m.query(ctx, collection, everything, func(page []document) error {
		for _, doc := range page {
			var b batch
			if err := json.Unmarshal(doc.body(), &b); err != nil || len(b.Events) > 0 {
				records = append(records, record{id: doc.id(), contents: b.contents(place, nil), malformed: err != nil, remove: m.deleter(collection, doc)})
				since[doc.id()] = cmp.Or(b.ArrivalMS, b.FirstMS)
			}
		}
		return nil
	})
	slices.SortStableFunc(records, func(a, b record) int { return cmp.Compare(since[a.id], since[b.id]) })
	return records, err
}

// readThreads notes the turns that are superseded, and returns the threads as records.
//
// A thread's turns are copies of messages on the lanes, so they add something only
// if upstream stopped before it had enqueued one. The threads have to be deleted, or
// a return to upstream could fold their events into new turns.
func (m *migration) readThreads(ctx context.Context) (records []record, err error) {
	m.superseded = map[string]bool{}
	err = m.query(ctx, threadsCollection, everything, func(page []document) error {
		for _, doc := range page {
			var t thread
			r := record{id: doc.id(), malformed: json.Unmarshal(doc.body(), &t) != nil, remove: m.deleter(threadsCollection, doc)}
			for _, id := range t.Superseded {
				m.superseded[id] = true
			}
			for _, turn := range t.Queued {
				if !m.superseded[turn.TurnID] {
					contents := turn.contents(event.PlaceLane, nil)
					r.contents.Work = append(r.contents.Work, contents.Work...)
					r.contents.Outcomes = append(r.contents.Outcomes, contents.Outcomes...)
				}
			}
			if r.malformed || len(t.Queued)+len(t.Superseded) > 0 {
				records = append(records, r)
			}
		}
		return nil
	})
	return records, err
}

func (m *migration) deleter(collection string, doc document) func(context.Context) error {
	read := host.Document{Database: m.bound.database, Collection: collection, ID: doc.id(), Version: doc.Version}
	return func(ctx context.Context) error { return m.store.Delete(ctx, read) }
}

// An object is a request to the host's storage, or a part of one.
type object map[string]any

var everything = object{"op": "all"}

// A document is one of the host's records, as hosts spell it now or did before
// their storage drivers reached 2.0.
type document struct {
	ID       string          `json:"id"`
	Doc      json.RawMessage `json:"doc"`
	OlderID  string          `json:"document_id"`
	OlderDoc string          `json:"document_json"`
	Version  uint64          `json:"version"`
}

func (d document) id() string { return cmp.Or(d.ID, d.OlderID) }

func (d document) body() []byte {
	if d.ID == "" {
		return []byte(d.OlderDoc)
	}
	return d.Doc
}

// get returns nil if there is no such document.
func (t *Takeover) get(ctx context.Context, collection, id string) (doc *document, err error) {
	err = t.store.Call(ctx, "Documents", "Get", object{"collection": collection, "document_id": id}, &doc)
	return doc, unlessAbsent(err)
}

// query visits the documents that match a filter, a page at a time.
func (t *Takeover) query(ctx context.Context, collection string, filter object, visit func([]document) error) error {
	query := object{"filter": filter, "limit": pageItems}
	for {
		var page struct {
			Items []document `json:"items"`
			Next  string     `json:"next"`
		}
		if err := t.store.Call(ctx, "Documents", "Query", object{"collection": collection, "query": query}, &page); err != nil {
			return unlessAbsent(err)
		}
		if err := visit(page.Items); err != nil || page.Next == "" {
			return err
		}
		query["cursor"] = page.Next
	}
}

// unlessAbsent returns nil if err says that the host has no such collection or
// queue for this module, since upstream cannot have left anything there.
func unlessAbsent(err error) error {
	refusal, ok := errors.AsType[*bus.Error](err)
	if ok && (refusal.Name == bus.UnknownObject || slices.Contains([]string{"not_found", "object-not-granted", "target-not-granted"}, refusal.Message)) {
		return nil
	}
	return err
}
