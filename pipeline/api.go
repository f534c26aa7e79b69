// Package pipeline queues events durably, filters them, and hands turns to a host.
package pipeline

import (
	"context"
	"errors"
	"iter"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// A Pipeline is one instance on a namespace. It is safe for concurrent use.
// Storage errors start with "storage: ".
type Pipeline struct{}

// Open checks the configuration and the store's format, and starts a pipeline.
// It does not wait for the state to load; calls do. The caller closes the store
// after the pipeline.
func Open(ctx context.Context, store storage.Store, options Options) (*Pipeline, error) {
	return nil, errors.ErrUnsupported
}

// Close stops taking calls, waits until ctx ends for the deliveries in flight,
// abandons the rest at no cost in attempts, and hands the namespace on.
func (p *Pipeline) Close(ctx context.Context) error { return errors.ErrUnsupported }

// Ingest stores events, and returns a result for each once they are durable.
func (p *Pipeline) Ingest(ctx context.Context, events ...event.Event) ([]event.IngestResult, error) {
	return nil, errors.ErrUnsupported
}

// Configure swaps this instance's whole configuration. On error the old one stays.
func (p *Pipeline) Configure(ctx context.Context, cfg config.Config) error {
	return errors.ErrUnsupported
}

// Drain moves all work that is due, and waits for the host calls that it starts.
func (p *Pipeline) Drain(ctx context.Context) (event.DrainReport, error) {
	return event.DrainReport{}, errors.ErrUnsupported
}

// Stats counts what the pipeline holds and remembers.
func (p *Pipeline) Stats(ctx context.Context) (event.Stats, error) {
	return event.Stats{}, errors.ErrUnsupported
}

// Explain tells the story of one event.
func (p *Pipeline) Explain(ctx context.Context, ref event.Ref) (event.Explanation, error) {
	return event.Explanation{}, errors.ErrUnsupported
}

// ListDead lists up to limit dead letters, oldest first; fewer if more would not
// fit a frame. After is empty, or the Next of the page before.
func (p *Pipeline) ListDead(ctx context.Context, after string, limit int) (event.DeadPage, error) {
	return event.DeadPage{}, errors.ErrUnsupported
}

// DeadLetter returns a dead letter in full.
func (p *Pipeline) DeadLetter(ctx context.Context, id string) (event.DeadLetter, error) {
	return event.DeadLetter{}, errors.ErrUnsupported
}

// Redrive returns the dead letters named to their lanes, and counts those found.
func (p *Pipeline) Redrive(ctx context.Context, ids ...string) (int, error) {
	return 0, errors.ErrUnsupported
}

// RedriveAll redrives every dead letter.
func (p *Pipeline) RedriveAll(ctx context.Context) (int, error) { return 0, errors.ErrUnsupported }

// Purge erases the dead letters named, and counts those found. Their events stay dead.
func (p *Pipeline) Purge(ctx context.Context, ids ...string) (int, error) {
	return 0, errors.ErrUnsupported
}

// PurgeAll purges every dead letter.
func (p *Pipeline) PurgeAll(ctx context.Context) (int, error) { return 0, errors.ErrUnsupported }

// AddSilence starts a silence, and returns it with its id.
func (p *Pipeline) AddSilence(ctx context.Context, s event.Silence) (event.Silence, error) {
	return s, errors.ErrUnsupported
}

// Silences lists the silences in force, oldest first.
func (p *Pipeline) Silences(ctx context.Context) ([]event.Silence, error) {
	return nil, errors.ErrUnsupported
}

// RemoveSilence ends a silence, and reports whether it was in force.
func (p *Pipeline) RemoveSilence(ctx context.Context, id string) (bool, error) {
	return false, errors.ErrUnsupported
}

// Replayed is the result of a [Replay].
type Replayed struct {
	Events []ReplayedEvent // one for each input event, in input order
	Turns  []ReplayedTurn  // in order of delivery
}

// A ReplayedEvent is the fate of one event. Its Outcome is never nil.
type ReplayedEvent struct {
	event.Explanation
	ArrivedMS uint64 // the virtual time at which it was ingested
}

// A ReplayedTurn is one delivery.
type ReplayedTurn struct {
	ID     string
	Lane   event.Lane
	AtMS   uint64
	Events int
}

// Replay runs events through a pipeline in memory, on a virtual clock.
func Replay(ctx context.Context, cfg config.Config, events iter.Seq[event.Event]) (Replayed, error) {
	return Replayed{}, errors.ErrUnsupported
}

// A Health is the result of a [Check].
type Health struct {
	Format   int      `json:"format"` // zero for an empty namespace
	Records  int      `json:"records"`
	Pending  uint64   `json:"pending"` // events
	Settled  uint64   `json:"settled"` // events that are remembered
	Problems []string `json:"problems,omitempty"`
}

// Check reads a whole namespace, changes nothing, and reports what is damaged.
func Check(ctx context.Context, store storage.Store) (Health, error) {
	return Health{}, errors.ErrUnsupported
}

// Migrate moves a namespace that no instance is running on to an empty one,
// and returns the number of records moved.
func Migrate(ctx context.Context, from, to storage.Store) (int, error) {
	return 0, errors.ErrUnsupported
}
