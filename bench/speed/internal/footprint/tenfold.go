package footprint

import (
	"context"
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/traffic"
)

// aboutTen is the most that counts as about ten times.
const aboutTen = 12

func measureTenfold(ctx context.Context, s Setup) ([]Finding, error) {
	dimensions := []struct {
		name string
		size int
		job  func(size int) job
	}{
		{"events", 100_000, func(n int) job {
			return job{Probe: "fill", Events: n, Batch: 100, Conversations: traffic.Conversations}
		}},
		// At three events to a conversation, chance leaves one in twenty unused.
		{"conversations", 30_000, func(n int) job { return job{Probe: "fill", Events: 3 * n, Batch: 100, Conversations: n} }},
		{"turns", 100_000, func(n int) job { return job{Probe: "drain", Events: n} }},
	}
	var findings []Finding
	for _, d := range dimensions {
		n := s.count(d.size)
		small, err := s.spawn(ctx, d.name+"-1", d.job(n))
		if err != nil {
			return nil, err
		}
		large, err := s.spawn(ctx, d.name+"-10", d.job(10*n))
		if err != nil {
			return nil, err
		}
		growth := func(what, unit string, from, to float64) Finding {
			return Finding{fmt.Sprintf("%d to %d %s: %s, %.2f to %.2f %s", n, 10*n, d.name, what, from, to, unit), to / from, "times", aboutTen}
		}
		findings = append(findings,
			growth("time", "s", small.Seconds, large.Seconds),
			growth("added memory", "MiB", small.Peak-small.Before, large.Peak-large.Before),
		)
	}
	return findings, nil
}
