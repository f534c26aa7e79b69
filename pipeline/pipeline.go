// Package pipeline queues events durably, filters them the way a person does,
// and hands turns to a host:
//
//	ingress → gate → coalesce → salience → cadence or digest → lane → dispatch
//
// What [Pipeline.Ingest] accepts has been synced, and gets one final disposition,
// which [Pipeline.Explain] accounts for. A turn may be delivered more than once.
// What one sender writes in one thread keeps its order; only digests, redrives
// and interrupts step out of line.
//
// Several instances may open one namespace, each on a store handle of its own.
// One of them runs the stages, and the others pass their calls to it and stand by.
package pipeline

import (
	"context"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// A Pipeline is one instance on a namespace. It is safe for concurrent use.
// The errors of its store start with "storage: ".
type Pipeline struct{ instance *owner.Instance }

// Open checks the configuration and the store's format, and starts a pipeline.
// It does not wait for the state to load; calls do. The caller closes the store
// after the pipeline.
func Open(ctx context.Context, store storage.Store, options Options) (*Pipeline, error) {
	instance, err := owner.Open(ctx, store, options)
	if err != nil {
		return nil, err
	}
	return &Pipeline{instance}, nil
}

// Close stops taking calls, waits until ctx ends for the deliveries in flight,
// abandons the rest at no cost in attempts, and hands the namespace on. It
// keeps a deadline that ctx has, and otherwise takes at most a second more.
func (p *Pipeline) Close(ctx context.Context) error { return p.instance.Close(ctx) }
