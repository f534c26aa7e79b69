package spool

import (
	"context"
	"time"
)

// WithGrace returns a context that ends with parent, or a grace period after stopping
// has ended. The period starts no earlier than this call.
func WithGrace(parent, stopping context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(parent)
	unwatch := context.AfterFunc(stopping, func() { time.AfterFunc(grace, cancel) })
	return ctx, func() {
		unwatch()
		cancel()
	}
}

// Drain flushes the spool and closes it. It waits for the reader as long as it takes,
// but once stopping has ended, only for a grace period.
func (s *Spool) Drain(stopping context.Context, grace time.Duration) {
	ctx, cancel := WithGrace(context.WithoutCancel(stopping), stopping, grace)
	defer cancel()
	_ = s.Flush(ctx) // OnError has been told of a failure.
	s.Close()
}
