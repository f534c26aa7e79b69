package openhuman

import (
	"context"
	"errors"

	"github.com/tinyhumansai/tinyeventqueues/internal/panics"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// errOutOfReach is returned while a queue has messages that are leased or delayed.
var errOutOfReach = errors.New("some of upstream's messages cannot be received yet")

// A migration is the take-over of one database.
type migration struct {
	*Takeover
	bound *binding

	stored, marker marker          // as the database has it, and as it is to be written
	deadOutcomes   []record        // imported last, or their dead letters would be skipped as known
	superseded     map[string]bool // by turn id
	imported       int             // a count of events
	unreadable     map[string]bool // by id
}

// run imports all that it can reach, and returns nil if nothing is left.
//
// Upstream writes an event to its next place before it removes it from the last, so
// one event can be in two. The places furthest along come first, and so they win.
func (m *migration) run(ctx context.Context) (err error) {
	// A panic on this goroutine would end the host.
	defer panics.ToError(&err)
	if !m.bound.outcomesImported.Load() {
		if err := m.importOutcomes(ctx); err != nil {
			return err
		}
		m.bound.outcomesImported.Store(true)
	}
	threads, err := m.readThreads(ctx)
	if err != nil {
		return err
	}
	// The documents do not wait for queues that cannot be read.
	if err := errors.Join(m.importLanes(ctx), m.importWaiting(ctx)); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{
		m.importIngress,
		m.importDeadLetters,
		m.checkQueuesAreEmpty,
		m.importDeadOutcomes,
		func(ctx context.Context) error { return m.commit(ctx, threads) },
		m.importTombstones,
		m.writeMarker,
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// A record is one of upstream's documents or messages, decoded.
type record struct {
	id        string
	contents  event.Import
	malformed bool // it does not decode
	// remove takes the record out of upstream's storage. It is nil for one that stays.
	remove func(context.Context) error
	// setAside, if it is not nil, gets an unreadable record out of the way of others.
	setAside func(context.Context) error
}

// commit imports records, and then removes them. One that is unreadable stays in
// the host's storage, and holds up no other.
func (m *migration) commit(ctx context.Context, records []record) error {
	var all event.Import
	var err error
	for _, r := range records {
		all.Outcomes = append(all.Outcomes, r.contents.Outcomes...)
		all.Work = append(all.Work, r.contents.Work...)
		if r.malformed {
			err = pipeline.ErrInvalid
		}
	}
	if err == nil && len(records) > 0 {
		var events int
		events, err = m.pipeline.Import(ctx, all)
		m.imported += events
	}
	if errors.Is(err, pipeline.ErrInvalid) {
		return m.isolate(ctx, records)
	}
	for _, r := range records {
		if err == nil && r.remove != nil {
			err = r.remove(ctx)
		}
	}
	return err
}

// isolate commits records in halves, to find the ones that are unreadable.
func (m *migration) isolate(ctx context.Context, records []record) error {
	if half := len(records) / 2; half > 0 {
		if err := m.commit(ctx, records[:half]); err != nil {
			return err
		}
		return m.commit(ctx, records[half:])
	}
	m.unreadable[records[0].id] = true
	if records[0].setAside == nil {
		return nil
	}
	return records[0].setAside(ctx)
}

func (m *migration) report() {
	if m.imported > 0 {
		m.log.Info("took over upstream's work and dedupe memory", "events", m.imported)
	}
	if len(m.unreadable) > 0 {
		m.log.Warn("some of upstream's records cannot be read, and stay in the host's storage", "records", len(m.unreadable))
	}
}
