package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/load"
	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/queue"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	trialLength = 400 * time.Millisecond
	remembered  = 1_000_000
	// rememberedFrom numbers the remembered events apart from those of any run.
	rememberedFrom = 1 << 30
)

// An entrant is a system at its best tuning for a workload, and what it measured.
type entrant struct {
	name    string
	run     run
	samples []sample
}

// compare measures the systems named on w. They take turns, and each round starts
// with the next of them, so that the machine's drift falls on all alike.
func (b *bench) compare(ctx context.Context, w workload, names []string) ([]*entrant, error) {
	var entrants []*entrant
	for _, name := range names {
		b.progress("%s: tuning %s", w.name, name)
		r, err := b.enter(ctx, w, name, entrants)
		if err != nil {
			return nil, fmt.Errorf("%s, %s: %w", w.name, name, err)
		}
		entrants = append(entrants, &entrant{name: name, run: r})
	}
	rounds := cmp.Or(b.rounds, w.rounds)
	for round := range rounds {
		b.progress("%s: round %d of %d", w.name, round+1, rounds)
		for i := range entrants {
			e := entrants[(round+i)%len(entrants)]
			r := e.run
			if b.profiles != "" && (e.name == "ours" || e.name == "aged") {
				r.profile = filepath.Join(b.profiles, fmt.Sprintf("%s-%s-%d", w.name, e.name, round+1))
			}
			s, err := r.measure(ctx, b.scratch)
			if err != nil {
				return nil, fmt.Errorf("%s, %s: %w", w.name, e.name, err)
			}
			e.samples = append(e.samples, s)
		}
	}
	return entrants, nil
}

// enter returns the run with which a system competes.
func (b *bench) enter(ctx context.Context, w workload, name string, earlier []*entrant) (run, error) {
	switch name {
	case "aged":
		return b.age(ctx, w, earlier)
	case "library":
		build, err := b.build()
		if err != nil {
			return run{}, err
		}
		return b.tune(ctx, w, build.System())
	}
	return b.tune(ctx, w, inProcess[name])
}

// tune tries each of a system's tunings, and returns a run with the best. Rates
// differ too much for one count to suit all, so each system gets as much of the
// same stream as it settles in the workload's time.
func (b *bench) tune(ctx context.Context, w workload, system queue.System) (run, error) {
	best, top := run{}, 0.0
	for _, tuning := range system.Tunings {
		r := run{workload: w, tuning: tuning}
		speed, rate, err := b.try(ctx, r)
		if err != nil {
			return run{}, fmt.Errorf("%s: %w", tuning.Name, err)
		}
		if speed > top {
			r.events = b.count(w, rate, w.length)
			best, top = r, speed
		}
	}
	return best, nil
}

// try returns how well a run does, and its rate. It also warms the system up.
func (b *bench) try(ctx context.Context, r run) (speed, rate float64, err error) {
	if r.rate > 0 {
		r.events = b.count(r.workload, r.rate, 2*trialLength)
		s, err := r.measure(ctx, b.scratch)
		if err != nil {
			return 0, 0, err
		}
		// A trial is too short for its p99 to mean anything.
		return r.speed(load.Quantile(s.latencies, 0.9)), r.rate, nil
	}
	for r.events = b.count(r.workload, 1000, trialLength); ; {
		s, err := r.measure(ctx, b.scratch)
		if err != nil {
			return 0, 0, err
		}
		if rate = max(rate, s.rate); s.elapsed.Seconds() >= b.scale*trialLength.Seconds() {
			return rate, rate, nil
		}
		r.events = max(2*r.events, b.count(r.workload, rate, trialLength*3/2))
	}
}

// count returns the events, in whole batches, that take about length at a rate.
func (b *bench) count(w workload, rate float64, length time.Duration) int {
	return max(1, w.callers, int(b.scale*rate*length.Seconds())/w.batch) * w.batch
}

// age returns our own run, on a store that remembers a million other events.
func (b *bench) age(ctx context.Context, w workload, earlier []*entrant) (r run, err error) {
	if i := slices.IndexFunc(earlier, func(e *entrant) bool { return e.name == "ours" }); i >= 0 {
		r = earlier[i].run
	} else if r, err = b.tune(ctx, w, queue.Ours()); err != nil {
		return r, err
	}
	r.seed = filepath.Join(b.scratch, "aged")
	q, err := r.tuning.Open(ctx, r.seed, func(*event.Event) {})
	if err != nil {
		return r, err
	}
	history := load.Webhooks(rememberedFrom, int(b.scale*remembered))
	return r, errors.Join(history.Fill(ctx, q, w.batch), q.Close())
}
