// Package queue puts the pipeline and its peers behind one interface.
//
// Each runs in this process or beside it, keeps its store in the folder that it
// is given, and syncs every commit. Each takes an event as a struct and hands a
// struct to the handler, so each pays for its own encoding.
package queue

import (
	"context"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// A Queue is one open system.
type Queue interface {
	// Enqueue returns once the events are durable. Many may call it at once.
	Enqueue(ctx context.Context, events []event.Event) error
	// Await returns once n events have been handled and settled since the queue
	// was opened. One caller waits at a time.
	Await(ctx context.Context, n int) error
	// Check fails unless the system's own books show those n events settled, and
	// nothing left.
	Check(ctx context.Context, n int) error
	Close() error
}

// A Handler is given each event, from any goroutine.
type Handler func(*event.Event)

// A Tuning is one way to set a system up.
type Tuning struct {
	Name string
	// Open returns a queue that is ready to serve.
	Open func(ctx context.Context, dir string, handle Handler) (Queue, error)
}

// A System is a queue with the tunings that its users would try.
type System struct {
	Tunings []Tuning
}
