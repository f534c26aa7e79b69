package owner

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	// A timeout is counted in slices of this length.
	timeoutSlice = time.Second
	// A slice that ends this much too late was spent frozen or asleep, and does not count.
	frozenAfter = 250 * time.Millisecond
)

// A runningTimeout is a context that ends after the process has run for some time. An
// ordinary timeout would fire as soon as a frozen process woke, before it could read an
// answer that had arrived in time.
type runningTimeout struct {
	context.Context
	cancel  context.CancelCauseFunc
	now     func() time.Time
	expired func()

	mu       sync.Mutex
	ended    bool
	timer    *time.Timer
	sliceEnd time.Time
	deadline time.Time // moves on by the time spent frozen
}

// withRunningTimeout returns a context that calls expired if its time runs out before it is stopped.
func withRunningTimeout(parent context.Context, timeout time.Duration, now func() time.Time, expired func()) *runningTimeout {
	t := &runningTimeout{now: now, expired: expired}
	t.Context, t.cancel = context.WithCancelCause(parent)
	t.mu.Lock()
	defer t.mu.Unlock()
	start, slice := now(), min(timeout, timeoutSlice)
	t.sliceEnd, t.deadline = start.Add(slice), start.Add(timeout)
	t.timer = time.AfterFunc(slice, t.endSlice)
	return t
}

// stop cancels the context, and reports whether it did so before the time ran out.
func (t *runningTimeout) stop() (inTime bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	inTime = !t.ended
	t.ended = true
	t.cancel(context.Canceled)
	t.timer.Stop()
	return inTime
}

func (t *runningTimeout) endSlice() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.Context.Err() != nil {
		return
	}
	now := t.now()
	if late := now.Sub(t.sliceEnd); late > frozenAfter {
		t.deadline = t.deadline.Add(late + timeoutSlice)
	}
	slice := min(t.deadline.Sub(now), timeoutSlice)
	if slice <= 0 {
		t.ended = true
		t.cancel(context.DeadlineExceeded)
		t.expired()
	} else {
		t.sliceEnd = now.Add(slice)
		t.timer.Reset(slice)
	}
}

// Deadline returns when the context ends if the process is not frozen meanwhile.
func (t *runningTimeout) Deadline() (time.Time, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.deadline, true
}

// Err is [context.DeadlineExceeded] once the time has run out.
func (t *runningTimeout) Err() error {
	err := t.Context.Err()
	if err != nil && errors.Is(context.Cause(t.Context), context.DeadlineExceeded) {
		return context.DeadlineExceeded
	}
	return err
}
