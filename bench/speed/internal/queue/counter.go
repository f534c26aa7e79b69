package queue

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"
)

// waitTimeout is how long a call may take, or a count stand still, before its run fails.
const waitTimeout = time.Minute

// A counter counts events for one waiter, whom it wakes only at the goal.
type counter struct {
	count, goal atomic.Int64
	reached     chan struct{}
	failed      chan error
}

func newCounter() *counter {
	return &counter{reached: make(chan struct{}, 1), failed: make(chan error, 1)}
}

func (c *counter) add(n int) {
	if count, goal := c.count.Add(int64(n)), c.goal.Load(); count >= goal && count-int64(n) < goal {
		offer(c.reached, struct{}{})
	}
}

// fail ends the present or the next wait with err.
func (c *counter) fail(err error) { offer(c.failed, err) }

func (c *counter) await(ctx context.Context, n int) error {
	c.goal.Store(int64(n))
	for {
		before := c.count.Load()
		if before >= int64(n) && len(c.failed) == 0 {
			return nil
		}
		select {
		case <-c.reached:
		case err := <-c.failed:
			return err
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(waitTimeout):
			if c.count.Load() == before {
				return fmt.Errorf("stuck for %v at %d of %d events", waitTimeout, before, n)
			}
		}
	}
}

// offer sends value unless the channel is full.
func offer[T any](c chan<- T, value T) {
	select {
	case c <- value:
	default:
	}
}
