package footprint

import (
	"context"
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/load"
	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/queue"
	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/traffic"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const million = 1_000_000

func measureRemembered(batch int) func(context.Context, Setup) ([]Finding, error) {
	return func(ctx context.Context, s Setup) ([]Finding, error) {
		j := job{Probe: "fill", Events: s.count(million), Batch: batch, Conversations: traffic.Conversations}
		filled, err := s.spawn(ctx, "store", j)
		if err != nil {
			return nil, err
		}
		j.Probe = "restart"
		restarted, err := s.spawn(ctx, "store", j)
		if err != nil {
			return nil, err
		}
		size, err := stored(s.Dir)
		return []Finding{
			{"more resident than when empty, at most", filled.Peak - filled.Before, "MiB", 100},
			{"more resident after a restart, at most", restarted.Peak - restarted.Before, "MiB", 100},
			{"from opening the store to a settled event", restarted.Seconds, "s", 1},
			{"store", size, "MiB", 0},
		}, err
	}
}

// fill passes events through a new store.
func fill(ctx context.Context, j job, m *meter) error {
	q, err := m.open(ctx, j, queue.Config(concurrency), func(*event.Event) {})
	if err != nil {
		return err
	}
	webhook := func(n int) event.Event { return traffic.Webhook(n, j.Conversations) }
	return load.Stream{Count: j.Events, Event: webhook}.Fill(ctx, q, j.Batch)
}

// restart opens the store that fill left, and passes one more event through it.
func restart(ctx context.Context, j job, m *meter) (err error) {
	if err := m.begin(); err != nil {
		return err
	}
	m.pipeline, err = queue.OpenPipeline(ctx, j.Dir, queue.Config(concurrency), func(*event.Event) {})
	if err != nil {
		return err
	}
	if err := load.Webhooks(j.Events, 1).Fill(ctx, m.pipeline, 1); err != nil {
		return err
	}
	stats, err := m.pipeline.Stats(ctx)
	if want := uint64(j.Events + 1); err == nil && stats.Outcomes.Delivered != want {
		return fmt.Errorf("%d events are remembered, not %d", stats.Outcomes.Delivered, want)
	}
	return err
}
