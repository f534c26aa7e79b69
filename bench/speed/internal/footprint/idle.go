package footprint

import (
	"context"
	"errors"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/load"
	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/queue"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func measureIdle(ctx context.Context, s Setup) ([]Finding, error) {
	build, err := s.Build()
	if err != nil {
		return nil, err
	}
	length := s.time(30 * time.Second)
	r, err := s.spawn(ctx, "idle", job{Probe: "idle", Build: build, Length: length})
	return []Finding{
		{"resident, with the test host's loader", r.Peak, "MiB", 30},
		{"processor", 100 * r.CPUSeconds / length.Seconds(), "% of a core", 0.1},
	}, err
}

// idle watches the loader's process, on the shipped configuration.
func idle(ctx context.Context, j job, m *meter) (err error) {
	q, err := j.Build.Open(ctx, j.Dir, config.Default(), func(*event.Event) {})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, q.Close()) }()
	m.reading, err = watch(ctx, q, j.Length)
	return err
}

func watch(ctx context.Context, q *queue.Library, length time.Duration) (reading, error) {
	m, err := newMeter(q.PID())
	if err != nil {
		return reading{}, err
	}
	if err := load.Sleep(ctx, length/30); err != nil { // for the start to die down
		return reading{}, err
	}
	before, errBefore := m.cpuSeconds()
	err = errors.Join(m.begin(), load.Sleep(ctx, length), m.finish())
	after, errAfter := m.cpuSeconds()
	m.CPUSeconds = after - before
	return m.reading, errors.Join(errBefore, err, errAfter)
}
