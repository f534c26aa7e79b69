package openhuman

import (
	"context"
	"time"

	"github.com/goccy/go-json"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// This file imports upstream's dedupe memory. Its documents stay where they are, so
// that upstream still has them if the user goes back.

// A marker says how much of the dedupe memory has been imported: all that expires
// no later than these times. So each document is read once, and a later start finds
// only what upstream has added since.
type marker struct {
	OutcomesUntilMS   uint64 `json:"outcomes_until_ms"`
	TombstonesUntilMS uint64 `json:"tombstones_until_ms"`
}

// markerID includes the database's name. If the user is switched just as the marker is
// written, it lands in another database, where nothing reads that id.
func (m *migration) markerID() string { return "teq1/takeover/" + m.bound.database }

func (m *migration) readMarker(ctx context.Context) error {
	doc, err := m.get(ctx, redrivenCollection, m.markerID())
	m.stored = marker{}
	if doc != nil {
		_ = json.Unmarshal(doc.body(), &m.stored) // If it is damaged, everything is read again.
	}
	m.marker = m.stored
	return err
}

func (m *migration) writeMarker(ctx context.Context) error {
	if m.marker == m.stored {
		return nil
	}
	body, err := json.Marshal(m.marker)
	if err != nil {
		return err
	}
	return m.store.Call(ctx, "Documents", "Put", object{
		"collection": redrivenCollection, "document_id": m.markerID(), "document_json": string(body),
		"precondition": object{"kind": "none"},
	}, new(uint64))
}

// expiringAfter is a filter for the documents that are in force, and beyond a marker's time.
func expiringAfter(ms uint64) object {
	return object{"op": "range", "field": "expires_ms", "gt": max(ms, uint64(time.Now().UnixMilli()))}
}

func outcomeRecord(id string, o event.Outcome, err error) record {
	return record{id: id, contents: event.Import{Outcomes: []event.Outcome{o}}, malformed: err != nil}
}

// importOutcomes imports the outcomes of the events that are not dead.
func (m *migration) importOutcomes(ctx context.Context) error {
	if err := m.readMarker(ctx); err != nil {
		return err
	}
	m.deadOutcomes = nil
	return m.query(ctx, outcomesCollection, expiringAfter(m.stored.OutcomesUntilMS), func(page []document) error {
		var records []record
		for _, doc := range page {
			var o outcome
			err := json.Unmarshal(doc.body(), &o)
			m.marker.OutcomesUntilMS = max(m.marker.OutcomesUntilMS, o.ExpiresMS)
			if r := outcomeRecord(doc.id(), o.converted(), err); o.Disposition == event.Dead {
				m.deadOutcomes = append(m.deadOutcomes, r)
			} else {
				records = append(records, r)
			}
		}
		return m.commit(ctx, records)
	})
}

func (m *migration) importDeadOutcomes(ctx context.Context) error {
	return m.commit(ctx, m.deadOutcomes)
}

// importTombstones imports the ids that upstream keeps when its queues are on a
// broker. Unfinished events have one too, so this comes after all the work.
func (m *migration) importTombstones(ctx context.Context) error {
	return m.query(ctx, tombstonesCollection, expiringAfter(m.stored.TombstonesUntilMS), func(page []document) error {
		var records []record
		for _, doc := range page {
			var tombstone outcome
			err := json.Unmarshal(doc.body(), &tombstone)
			m.marker.TombstonesUntilMS = max(m.marker.TombstonesUntilMS, tombstone.ExpiresMS)
			if ref, ok := eventOfKey(doc.id()); ok {
				at := tombstone.ExpiresMS - min(tombstone.ExpiresMS, m.config.Ingress.TombstoneTTLMS)
				records = append(records, outcomeRecord(doc.id(), event.Outcome{Event: ref, AtMS: at}, err))
			}
		}
		return m.commit(ctx, records)
	})
}

// lookUpOutcomes returns what importOutcomes would import for these events.
func (t *Takeover) lookUpOutcomes(ctx context.Context, events []event.Event) (outcomes []event.Outcome, err error) {
	for _, e := range events {
		doc, err := t.get(ctx, outcomesCollection, documentKey(e.Source, e.ID))
		if err != nil {
			return nil, err
		}
		var o outcome
		if doc != nil && json.Unmarshal(doc.body(), &o) == nil && o.Disposition != event.Dead && o.ExpiresMS > uint64(time.Now().UnixMilli()) {
			outcomes = append(outcomes, o.converted())
		}
	}
	return outcomes, nil
}
