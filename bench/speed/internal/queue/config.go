package queue

import (
	"context"
	"fmt"
	"math"

	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/traffic"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
)

// Config returns the shipped configuration, changed so that each webhook is a
// turn of its own at once. Every stage still runs: the three rate limits take
// their tokens, 20 rules are tried, each text is read for its importance and its
// template, alerts and storms are followed, and each turn gets a summary.
func Config(concurrency uint32) config.Config {
	c := config.Default()
	p := &c.Pipeline
	// With this weight and these thresholds a webhook is actionable, whatever its score. On
	// two lanes, a turn would absorb its thread's earlier ones and save the host some calls.
	p.Salience.Thresholds = config.Thresholds{Interactive: 100, Actionable: 0, Background: 0}
	p.Sources = append([]config.Source{{
		Match: traffic.WebhookSource, Ack: config.AckAfterIngest, Weight: 24,
		Coalesce: &config.SourceCoalesce{DebounceMS: new(uint64(0)), MaxEvents: new(uint32(1))},
	}}, p.Sources...)
	p.Lanes.Actionable.Concurrency, p.Lanes.Actionable.MaxBacklog = concurrency, math.MaxUint32
	high := &config.RateLimit{Capacity: 10_000_000, RefillPerMinute: 60_000_000}
	p.Gate.RateLimits = config.RateLimits{PerSender: high, PerConversation: high, PerSource: high}
	c.Attention.Rules = ownerRules()
	c.Attention.Alerts.StormTurns = math.MaxUint32
	return c
}

// wideLanes are the concurrencies that a user with a quick handler would try.
var wideLanes = []uint32{32, 128, 1024}

// byConcurrency returns a tuning for each concurrency of the webhooks' lane.
func byConcurrency(concurrencies []uint32, open func(context.Context, string, config.Config, Handler) (Queue, error)) []Tuning {
	var tunings []Tuning
	for _, concurrency := range concurrencies {
		tunings = append(tunings, Tuning{
			Name: fmt.Sprint("concurrency ", concurrency),
			Open: func(ctx context.Context, dir string, handle Handler) (Queue, error) {
				return open(ctx, dir, Config(concurrency), handle)
			},
		})
	}
	return tunings
}
