package pipeline

import (
	"context"
	"errors"
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/internal/eventjson"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
)

// Ingest stores up to 10,000 events, and returns a result for each once they
// are durable. After any error but [ErrInvalid], send them again: some may have
// been stored, and those are then duplicates.
func (p *Pipeline) Ingest(ctx context.Context, events ...event.Event) ([]event.IngestResult, error) {
	if len(events) > eventjson.MaxEvents {
		return nil, fmt.Errorf("%w: events: %d are over the limit of %d in one call", ErrInvalid, len(events), eventjson.MaxEvents)
	}
	arrivals := make([]engine.Arrival, len(events))
	for i := range events {
		size, err := eventjson.Check(&events[i])
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrInvalid, eventjson.Within(fmt.Sprintf("events[%d]", i), err))
		}
		arrivals[i] = engine.Arrive(&events[i], size)
	}
	results, err := opIngest.local(ctx, p, arrivals)
	if errors.Is(err, errStandby) {
		return p.forwardArrivals(ctx, arrivals)
	}
	return results, err
}

// Configure replaces this instance's configuration, unless cfg is invalid.
// Neither the store nor other instances hear of it.
func (p *Pipeline) Configure(ctx context.Context, cfg config.Config) error {
	compiled, err := policy.New(cfg)
	if err != nil {
		return err
	}
	return p.mailbox.submit(&request{ctx: ctx, policy: compiled})
}

// Drain makes one pass: it moves all work that is due, starts the deliveries
// that the lanes have room for, and waits for those to end.
func (p *Pipeline) Drain(ctx context.Context) (event.DrainReport, error) {
	return opDrain.call(ctx, p, none{})
}

// Stats counts what the pipeline holds and remembers. Its time grows with the backlog.
func (p *Pipeline) Stats(ctx context.Context) (event.Stats, error) {
	return opStats.call(ctx, p, none{})
}

// Explain tells the story of one event.
func (p *Pipeline) Explain(ctx context.Context, ref event.Ref) (event.Explanation, error) {
	return opExplain.call(ctx, p, ref)
}

// ListDead lists up to limit dead letters, oldest first; fewer if more would not
// fit a frame. After is empty, or the Next of the page before.
func (p *Pipeline) ListDead(ctx context.Context, after string, limit int) (event.DeadPage, error) {
	return opListDead.call(ctx, p, page{after, limit})
}

// DeadLetter returns a dead letter in full.
func (p *Pipeline) DeadLetter(ctx context.Context, id string) (event.DeadLetter, error) {
	return opDeadLetter.call(ctx, p, id)
}

// Redrive returns the dead letters named to the back of their lanes, with their
// attempts afresh, and counts those found.
func (p *Pipeline) Redrive(ctx context.Context, ids ...string) (int, error) {
	return opRedrive.call(ctx, p, selection{IDs: append([]string(nil), ids...)})
}

// RedriveAll redrives every dead letter.
func (p *Pipeline) RedriveAll(ctx context.Context) (int, error) {
	return opRedrive.call(ctx, p, selection{All: true})
}

// Purge erases the dead letters named, and counts those found. Their events stay dead.
func (p *Pipeline) Purge(ctx context.Context, ids ...string) (int, error) {
	return opPurge.call(ctx, p, selection{IDs: append([]string(nil), ids...)})
}

// PurgeAll purges every dead letter.
func (p *Pipeline) PurgeAll(ctx context.Context) (int, error) {
	return opPurge.call(ctx, p, selection{All: true})
}

// AddSilence starts a silence for the events that arrive from now on, and
// returns it with its id.
func (p *Pipeline) AddSilence(ctx context.Context, s event.Silence) (event.Silence, error) {
	return opAddSilence.call(ctx, p, s)
}

// Silences lists the silences in force, oldest first.
func (p *Pipeline) Silences(ctx context.Context) ([]event.Silence, error) {
	return opSilences.call(ctx, p, none{})
}

// RemoveSilence ends a silence, and reports whether it was in force.
func (p *Pipeline) RemoveSilence(ctx context.Context, id string) (bool, error) {
	return opRemoveSilence.call(ctx, p, id)
}
