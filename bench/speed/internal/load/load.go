// Package load sends traffic through a queue, and checks what comes out.
package load

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/queue"
	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/traffic"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// A Stream is a run of consecutive events.
type Stream struct {
	First, Count int
	Event        func(n int) event.Event
}

// Webhooks returns the usual traffic.
func Webhooks(first, count int) Stream {
	return Stream{first, count, func(n int) event.Event { return traffic.Webhook(n, traffic.Conversations) }}
}

// batch returns up to size events from an offset.
func (s Stream) batch(offset, size int) []event.Event {
	events := make([]event.Event, min(size, s.Count-offset))
	for i := range events {
		events[i] = s.Event(s.First + offset + i)
	}
	return events
}

// Push enqueues the stream in batches, from callers that each send again as soon
// as they are answered.
func (s Stream) Push(ctx context.Context, q queue.Queue, callers, batch int) error {
	var taken atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range callers {
		group.Go(func() error {
			for {
				offset := int(taken.Add(int64(batch))) - batch
				if offset >= s.Count {
					return nil
				}
				if err := q.Enqueue(ctx, s.batch(offset, batch)); err != nil {
					return err
				}
			}
		})
	}
	return group.Wait()
}

// Pace enqueues the stream in batches at so many events a second. No call waits
// for the one before, so a stall counts against every event that it holds up.
func (s Stream) Pace(ctx context.Context, q queue.Queue, rate float64, batch int) error {
	group, calls := errgroup.WithContext(ctx)
	start := time.Now()
	for offset := 0; offset < s.Count; offset += batch {
		due := start.Add(time.Duration(float64(offset) / rate * float64(time.Second)))
		if Sleep(calls, time.Until(due)) != nil {
			break
		}
		group.Go(func() error { return q.Enqueue(calls, s.batch(offset, batch)) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// Fill passes the stream through a queue that has just been opened, and pauses
// so that no deep backlog forms.
func (s Stream) Fill(ctx context.Context, q queue.Queue, batch int) error {
	const stride = 5000
	for offset := 0; offset < s.Count; offset += stride {
		part := Stream{s.First + offset, min(stride, s.Count-offset), s.Event}
		if err := part.Push(ctx, q, 1, batch); err != nil {
			return err
		}
		if err := q.Await(ctx, offset+part.Count); err != nil {
			return err
		}
	}
	return q.Check(ctx, s.Count)
}

// Sleep waits for d, unless ctx ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
