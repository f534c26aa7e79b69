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
	cancel context.CancelCauseFunc
	now    func() time.Time

	mu       sync.Mutex
	timer    *time.Timer
	sliceEnd time.Time
	deadline time.Time // moves on by the time spent frozen
}

func withRunningTimeout(parent context.Context, timeout time.Duration, now func() time.Time) (context.Context, context.CancelFunc) {
	t := &runningTimeout{now: now}
	t.Context, t.cancel = context.WithCancelCause(parent)
	t.mu.Lock()
	defer t.mu.Unlock()
	start, slice := now(), min(timeout, timeoutSlice)
	t.sliceEnd, t.deadline = start.Add(slice), start.Add(timeout)
	t.timer = time.AfterFunc(slice, t.endSlice)
	return t, func() {
		t.cancel(context.Canceled)
		t.timer.Stop()
	}
}

func (t *runningTimeout) endSlice() {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := t.now()
	if late := now.Sub(t.sliceEnd); late > frozenAfter {
		t.deadline = t.deadline.Add(late + timeoutSlice)
	}
	slice := min(t.deadline.Sub(now), timeoutSlice)
	if slice <= 0 {
		t.cancel(context.DeadlineExceeded)
	} else if t.Context.Err() == nil {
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
