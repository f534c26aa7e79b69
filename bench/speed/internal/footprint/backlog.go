package footprint

import (
	"context"
	"fmt"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/load"
	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/queue"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func measureBacklog(shippedLanes bool) func(context.Context, Setup) ([]Finding, error) {
	return func(ctx context.Context, s Setup) ([]Finding, error) {
		r, err := s.spawn(ctx, "store", job{Probe: "backlog", Events: s.count(million), ShippedLanes: shippedLanes})
		if err != nil {
			return nil, err
		}
		quiet := slices.Max(r.Quiet)
		return []Finding{
			{"resident before the first event", r.Before, "MiB", 0},
			{"resident, at most", r.Peak, "MiB", 400},
			{"slowest direct message beyond its debounce, with no backlog", quiet, "ms", 0},
			{"slowed, once the host is back, by", slices.Max(r.Busy) - quiet, "ms", allowedDelayMS},
			{"still waiting after the last of them", float64(r.Events), "events", 0},
		}, nil
	}
}

// backlog times direct messages before a backlog forms, and as it starts to clear.
func backlog(ctx context.Context, j job, m *meter) error {
	c := chatConfig()
	if j.ShippedLanes {
		c.Pipeline.Lanes = config.Default().Pipeline.Lanes
	}
	const messages = 10
	before, after := newChat(directFrom, messages), newChat(directFrom+messages, messages)
	q, err := m.open(ctx, j, c, func(e *event.Event) {
		before.handle(e)
		after.handle(e)
	})
	if err != nil {
		return err
	}
	m.Quiet, err = before.send(ctx, q)
	if err != nil {
		return err
	}
	if err := q.Await(ctx, messages); err != nil {
		return err
	}
	if err := pileUp(ctx, q, j); err != nil {
		return err
	}
	m.Busy, err = after.send(ctx, q)
	if err != nil {
		return err
	}
	stats, err := q.Stats(ctx)
	m.Events = stats.Held.Total()
	return err
}

// pileUp takes the host away while the job's events arrive.
func pileUp(ctx context.Context, q *queue.Pipeline, j job) error {
	q.Absent.Store(true)
	defer q.Absent.Store(false)
	if err := load.Webhooks(0, j.Events).Push(ctx, q, 1, 100); err != nil {
		return err
	}
	digestQueue := config.Default().Pipeline.Lanes.Digest.Queue
	for {
		stats, err := q.Stats(ctx)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(stats.Queues, func(d event.QueueDepth) bool { return d.Queue == digestQueue })
		if i < 0 {
			return fmt.Errorf("the statistics have no queue %s", digestQueue)
		}
		held, digests := stats.Held, stats.Queues[i]
		spilled := held.Digest+digests.Ready+digests.Leased > 0
		if held.Total() != uint64(j.Events) || spilled && !j.ShippedLanes {
			return fmt.Errorf("of %d events %+v are held, and the digest lane has %+v", j.Events, held, digests)
		}
		if held.Ingress+held.Buffer == 0 {
			return nil
		}
	}
}

// drain lets turns pile up, and then delivers them all.
func drain(ctx context.Context, j job, m *meter) error {
	q, err := m.open(ctx, j, queue.Config(concurrency), func(*event.Event) {})
	if err != nil {
		return err
	}
	if err := pileUp(ctx, q, j); err != nil {
		return err
	}
	if err := q.Retry(ctx); err != nil {
		return err
	}
	if err := q.Await(ctx, j.Events); err != nil {
		return err
	}
	return q.Check(ctx, j.Events)
}
