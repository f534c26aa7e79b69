package footprint

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/load"
)

func measureFlood(ctx context.Context, s Setup) ([]Finding, error) {
	r, err := s.spawn(ctx, "store", job{Probe: "flood", Events: s.count(200_000), Length: s.time(10 * time.Second)})
	if err != nil {
		return nil, err
	}
	return []Finding{
		{"flood", r.Rate, "events/s", 0},
		{"p50 beyond the debounce", load.Quantile(r.Busy, 0.5), "ms", 0},
		{"p99 beyond the debounce", load.Quantile(r.Busy, 0.99), "ms", allowedDelayMS},
	}, nil
}

// flood finds the top rate with the job's events, and then holds half of it for
// as long as direct messages come and wait.
func flood(ctx context.Context, j job, m *meter) error {
	messages := max(1, int(directRate*j.Length.Seconds()))
	people := newChat(directFrom, messages)
	q, err := m.open(ctx, j, chatConfig(), people.handle)
	if err != nil {
		return err
	}
	if err := load.Webhooks(0, j.Events).Push(ctx, q, 1, 100); err != nil {
		return err
	}
	if err := q.Await(ctx, j.Events); err != nil {
		return err
	}
	m.Rate = float64(j.Events) / time.Since(m.begun).Seconds() / 2

	webhooks := load.Webhooks(j.Events, int(m.Rate*(j.Length+debounce).Seconds()))
	var sender errgroup.Group
	sender.Go(func() error { return webhooks.Pace(ctx, q, m.Rate, 100) })
	m.Busy, err = people.send(ctx, q)
	if err != nil {
		return err
	}
	if err := sender.Wait(); err != nil {
		return err
	}
	total := j.Events + webhooks.Count + messages
	if err := q.Await(ctx, total); err != nil {
		return err
	}
	return q.Check(ctx, total)
}
