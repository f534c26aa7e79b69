package config

import (
	"context"
	"log/slog"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// Options configure one instance of a pipeline, and are the argument of pipeline.Open.
// The zero value is valid.
type Options struct {
	// Config is nil for the shipped configuration.
	Config *Config

	// Watch names the files that Config was loaded from. Within two seconds of a
	// change, each replaces its part of the configuration. A file with a fault is
	// logged, and changes nothing.
	Watch Files

	// Host receives the turns. Without one the pipeline runs no stage: it stores
	// events, serves the operator methods, and gives way to any instance that
	// has a host.
	Host event.Host

	Timer Timer

	// OnOutcome is told each final outcome once it is durable, in order. The
	// pipeline waits for it, so it must be quick and must not call the pipeline.
	// A crash can come between the commit and the call.
	OnOutcome func(event.Outcome)

	// Journal names a folder in which to record events, text included, and their
	// explanations. Trouble with it is logged, and never fails the pipeline.
	Journal string

	// KeepText is how long the store keeps one line of each event's text, for
	// Pipeline.ListEvents: at most seven days. The line has no credentials, and goes when
	// its sender deletes the message. The store remembers the duration, and applies it to the
	// lines that are already kept too, so zero erases them. Nil leaves it as the store has
	// it, and a new store keeps none.
	KeepText *time.Duration

	// Logger gets ids and reasons, and never the text of an event. Each event
	// that ends other than delivered is logged at debug level.
	Logger *slog.Logger

	// InterceptIngest, if set, is given the events that Pipeline.Call has decoded
	// for Ingest or IngestRaw. It passes them on to Pipeline.Ingest itself.
	InterceptIngest func(ctx context.Context, events ...event.Event) ([]event.IngestResult, error)
}

// Timer says when the pipeline acts by itself.
type Timer struct {
	// Disabled leaves all work to Pipeline.Drain.
	Disabled bool

	// An absent host or a failed store is tried again after MinInterval, and then
	// less and less often, down to once every MaxInterval. They default to 100 ms
	// and 5 s.
	MinInterval, MaxInterval time.Duration
}
