package footprint

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/load"
	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/queue"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	steadyRate = 5000 // events a second
	// periods is the length of the run, in retention times.
	periods = 12
	// level is the most growth, from the second third of the run to the last, that
	// counts as none. A store that kept everything would grow by half.
	level = 1.1
)

func measureSteady(ctx context.Context, s Setup) ([]Finding, error) {
	retention := max(s.time(10*time.Second), 10*time.Millisecond)
	r, err := s.spawn(ctx, "store", job{Probe: "steady", Length: retention})
	if err != nil {
		return nil, err
	}
	growth := func(what string, sizes []float64) Finding {
		const third = periods / 3
		return Finding{fmt.Sprintf("%s, %.0f MiB", what, sizes), slices.Max(sizes[2*third:]) / slices.Max(sizes[third:2*third]), "times", level}
	}
	return []Finding{
		{"retention time", retention.Seconds(), "s", 0},
		{"load", steadyRate, "events/s", 0},
		{"still remembered at the end", float64(r.Events), "events", 0},
		growth("store", r.Stored),
		growth("resident", r.Resident),
	}, nil
}

// steady takes its measures at the end of each retention time, which is j.Length.
func steady(ctx context.Context, j job, m *meter) error {
	c := queue.Config(concurrency)
	c.Pipeline.Ingress.TombstoneTTLMS = uint64(j.Length.Milliseconds())
	for i := range c.Queues.Queues {
		c.Queues.Queues[i].DedupeWindowMS = c.Pipeline.Ingress.TombstoneTTLMS
	}
	q, err := m.open(ctx, j, c, func(*event.Event) {})
	if err != nil {
		return err
	}
	each := int(steadyRate * j.Length.Seconds())
	for period := range periods {
		if err := load.Webhooks(period*each, each).Pace(ctx, q, steadyRate, 10); err != nil {
			return err
		}
		resident, errResident := m.resident()
		size, errSize := stored(j.Dir)
		if err := errors.Join(errResident, errSize); err != nil {
			return err
		}
		m.Resident, m.Stored = append(m.Resident, resident), append(m.Stored, size)
	}
	if err := q.Await(ctx, periods*each); err != nil {
		return err
	}
	stats, err := q.Stats(ctx)
	m.Events = stats.Outcomes.Total()
	return errors.Join(err, q.Check(ctx, periods*each))
}
