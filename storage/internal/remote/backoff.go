package remote

import (
	"context"
	"math/rand/v2"
	"time"
)

const (
	shortestPause = time.Millisecond
	longestPause  = 200 * time.Millisecond
)

// A Backoff spaces out attempts, with jitter so that rivals fall out of step.
// The zero value is ready.
type Backoff struct{ pause time.Duration }

// Wait pauses, for longer each time, and reports whether ctx is still live.
func (b *Backoff) Wait(ctx context.Context) bool {
	b.pause = min(max(2*b.pause, shortestPause), longestPause)
	return Sleep(ctx, b.pause/2+rand.N(b.pause/2))
}

// Sleep pauses for d, and reports whether ctx is still live.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
