package queue

import (
	"context"
	"fmt"
	"math"

	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/traffic"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// Config returns the shipped configuration, changed so that each webhook is a
// turn of its own at once. Every stage still runs: the three rate limits take
// their tokens, and keywords and habituation read each text.
func Config(concurrency uint32) config.Config {
	c := config.Default()
	p := &c.Pipeline
	// With this weight a webhook is actionable, keyword or not. On two lanes, a
	// turn would absorb its thread's earlier ones and save the host some calls.
	p.Sources = append([]config.Source{{
		Match: traffic.WebhookSource, Ack: config.AckAfterIngest, Weight: 24,
		Coalesce: &config.SourceCoalesce{DebounceMS: new(uint64(0)), MaxEvents: new(uint32(1))},
	}}, p.Sources...)
	p.Lanes.Actionable.Concurrency, p.Lanes.Actionable.MaxBacklog = concurrency, math.MaxUint32
	high := &config.RateLimit{Capacity: 10_000_000, RefillPerMinute: 60_000_000}
	p.Gate.RateLimits = config.RateLimits{PerSender: high, PerConversation: high, PerSource: high}
	return c
}

// byConcurrency returns a tuning for each width of lane that a user with a quick
// handler would try.
func byConcurrency(open func(context.Context, string, config.Config, Handler) (Queue, error)) []Tuning {
	var tunings []Tuning
	for _, concurrency := range []uint32{128, 1024} {
		tunings = append(tunings, Tuning{
			Name: fmt.Sprint("concurrency ", concurrency),
			Open: func(ctx context.Context, dir string, handle Handler) (Queue, error) {
				return open(ctx, dir, Config(concurrency), handle)
			},
		})
	}
	return tunings
}

func checkAccepted(results []event.IngestResult, n int) error {
	if len(results) != n {
		return fmt.Errorf("%d results for %d events", len(results), n)
	}
	for _, r := range results {
		if r.Disposition != event.Accepted {
			return fmt.Errorf("event %s is %s: %s", r.Event.ID, r.Disposition, r.Reason)
		}
	}
	return nil
}

// checkStats fails unless n events came between two counts, and each was
// delivered in a turn of its own.
func checkStats(before, after event.Stats, turns int64, n int) error {
	accepted := after.Accepted - before.Accepted
	diverted := after.Outcomes.Total() - after.Outcomes.Delivered
	if accepted != uint64(n) || diverted > 0 || after.Held.Total() > 0 || turns != int64(n) {
		return fmt.Errorf("of %d events %d were accepted, and made %d turns: settled %+v, held %+v",
			n, accepted, turns, after.Outcomes, after.Held)
	}
	return nil
}
