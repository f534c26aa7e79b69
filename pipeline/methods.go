package pipeline

import (
	"context"
	"math"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner"
)

// Ingest stores up to 10,000 events, and returns a result for each once they
// are durable. After any error but [ErrInvalid], send them again: some may have
// been stored, and those are then duplicates.
func (p *Pipeline) Ingest(ctx context.Context, events ...event.Event) ([]event.IngestResult, error) {
	return p.instance.Ingest(ctx, events)
}

// Configure replaces this instance's configuration, unless cfg is invalid.
// Neither the store nor other instances hear of it.
func (p *Pipeline) Configure(ctx context.Context, cfg config.Config) error {
	return p.instance.Configure(ctx, func(next *config.Config) { *next = cfg.Clone() })
}

// Config returns a copy of the configuration in force on this instance.
func (p *Pipeline) Config() config.Config { return p.instance.Config() }

// Mappings returns a copy of the Composio mappings in force. Unlike [Pipeline.Config], it is
// cheap enough to call for each payload.
func (p *Pipeline) Mappings() []config.Mapping { return p.instance.Mappings() }

// Reload reads the files of [Options.Watch] at once. If one has a fault, nothing changes.
func (p *Pipeline) Reload(ctx context.Context) error {
	return p.instance.Reload(ctx)
}

// StandingBy reports whether another instance owned the namespace when this one last
// looked. A standby passes its calls to the owner, and its host gets no turns.
func (p *Pipeline) StandingBy() bool { return p.instance.StandingBy() }

// Drain makes one pass: it moves all work that is due, starts the deliveries
// that the lanes have room for, and waits for those to end.
func (p *Pipeline) Drain(ctx context.Context) (event.DrainReport, error) {
	reply, err := owner.Drain.Call(ctx, p.instance, owner.None{})
	return reply.Report, err
}

// Stats counts what the pipeline holds and remembers. Its time grows with the backlog.
func (p *Pipeline) Stats(ctx context.Context) (event.Stats, error) {
	return owner.Stats.Call(ctx, p.instance, owner.None{})
}

// Explain tells the story of one event.
func (p *Pipeline) Explain(ctx context.Context, ref event.Ref) (event.Explanation, error) {
	return owner.Explain.Call(ctx, p.instance, owner.OneEvent{Event: ref})
}

// ListDead lists up to limit dead letters, oldest first; fewer if more would not
// fit a frame. After is empty, or the Next of the page before.
func (p *Pipeline) ListDead(ctx context.Context, after string, limit int) (event.DeadPage, error) {
	return owner.ListDead.Call(ctx, p.instance, owner.Page{After: after, Limit: uint32(min(max(limit, 0), math.MaxInt32))})
}

// DeadLetter returns a dead letter in full.
func (p *Pipeline) DeadLetter(ctx context.Context, id string) (event.DeadLetter, error) {
	return owner.GetDead.Call(ctx, p.instance, owner.ID{ID: id})
}

// Redrive returns the dead letters named to the back of their lanes, with their
// attempts afresh, and counts those found.
func (p *Pipeline) Redrive(ctx context.Context, ids ...string) (int, error) {
	reply, err := owner.RedriveAll.Call(ctx, p.instance, owner.Selection{IDs: append([]string(nil), ids...)})
	return reply.Redriven, err
}

// RedriveAll redrives every dead letter.
func (p *Pipeline) RedriveAll(ctx context.Context) (int, error) {
	reply, err := owner.RedriveAll.Call(ctx, p.instance, owner.Selection{All: true})
	return reply.Redriven, err
}

// Purge erases the dead letters named, and counts those found. Their events stay dead.
func (p *Pipeline) Purge(ctx context.Context, ids ...string) (int, error) {
	reply, err := owner.PurgeDead.Call(ctx, p.instance, owner.Selection{IDs: append([]string(nil), ids...)})
	return reply.Purged, err
}

// PurgeAll purges every dead letter.
func (p *Pipeline) PurgeAll(ctx context.Context) (int, error) {
	reply, err := owner.PurgeDead.Call(ctx, p.instance, owner.Selection{All: true})
	return reply.Purged, err
}

// AddSilence starts a silence for the events that arrive from now on, and
// returns it with its id.
func (p *Pipeline) AddSilence(ctx context.Context, s event.Silence) (event.Silence, error) {
	reply, err := owner.AddSilence.Call(ctx, p.instance, s)
	return reply.Silence, err
}

// Silences lists the silences in force, oldest first.
func (p *Pipeline) Silences(ctx context.Context) ([]event.Silence, error) {
	reply, err := owner.ListSilences.Call(ctx, p.instance, owner.None{})
	return reply.Silences, err
}

// RemoveSilence ends a silence, and reports whether it was in force.
func (p *Pipeline) RemoveSilence(ctx context.Context, id string) (bool, error) {
	reply, err := owner.RemoveSilence.Call(ctx, p.instance, owner.ID{ID: id})
	return reply.Removed, err
}
