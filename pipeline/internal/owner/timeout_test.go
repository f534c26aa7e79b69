package owner

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestTimeSpentFrozenDoesNotTimeACallOut(t *testing.T) {
	for frozen, want := range map[time.Duration]time.Duration{0: 30 * time.Second, time.Hour: 31 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			// To a frozen process, the clock seems to jump.
			var jump atomic.Int64
			start := time.Now()
			expired := make(chan struct{})
			now := func() time.Time { return time.Now().Add(time.Duration(jump.Load())) }
			ctx := withRunningTimeout(t.Context(), 30*time.Second, now, func() { close(expired) })
			time.Sleep(29500 * time.Millisecond)
			jump.Store(int64(frozen))
			<-expired
			if ctx.stop() {
				t.Error("a call that has timed out is stopped in time")
			}
			deadline, _ := ctx.Deadline()
			if ran := time.Since(start); ran != want || deadline.Sub(start) != want+frozen || !errors.Is(ctx.Err(), context.DeadlineExceeded) {
				t.Errorf("frozen for %v: ended after running %v, with %v at %v", frozen, ran, ctx.Err(), deadline)
			}
		})
	}
}
