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
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	trialLength = 700 * time.Millisecond
	remembered  = 1_000_000
	// rememberedFrom numbers the remembered events apart from those of any run.
	rememberedFrom = 1 << 30
)

// An entrant is a system at its best tuning for a workload, and what it measured.
type entrant struct {
	system
	run     run
	samples []sample
}

// compare measures the chosen systems on w. They take turns, and each round starts
// with the next of them, so that the machine's drift falls on all alike.
func (b *bench) compare(ctx context.Context, w workload, chosen []system) ([]*entrant, error) {
	var entrants []*entrant
	for _, sys := range chosen {
		b.progress("%s: tuning %s", w.name, sys.name)
		r, err := b.enter(ctx, w, sys, entrants)
		if err != nil {
			return nil, fmt.Errorf("%s, %s: %w", w.name, sys.name, err)
		}
		entrants = append(entrants, &entrant{system: sys, run: r})
	}
	rounds := cmp.Or(b.rounds, w.rounds)
	for round := range rounds {
		b.progress("%s: round %d of %d", w.name, round+1, rounds)
		for i := range entrants {
			e := entrants[(round+i)%len(entrants)]
			r := e.run
			if b.profiles != "" && e.profiled {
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
func (b *bench) enter(ctx context.Context, w workload, sys system, earlier []*entrant) (run, error) {
	if sys.name == aged {
		return b.age(ctx, w, sys, earlier)
	}
	return b.tune(ctx, w, sys)
}

// tune tries each of a system's tunings, and returns a run with the best. Rates
// differ too much for one count to suit all, so each system gets as much of the
// same stream as it settles in the workload's time.
func (b *bench) tune(ctx context.Context, w workload, sys system) (run, error) {
	prepared, err := sys.prepare(ctx, b)
	if err != nil {
		return run{}, err
	}
	var seed string
	if sys.trained {
		if seed, err = b.trained(); err != nil {
			return run{}, fmt.Errorf("train the model: %w", err)
		}
	}
	best, top := run{}, 0.0
	for _, tuning := range prepared.Tunings {
		r := run{workload: w, tuning: tuning, seed: seed, events: b.count(w, cmp.Or(w.rate, 1000), trialLength)}
		s, err := b.lengthen(ctx, &r, trialLength)
		if err != nil {
			return run{}, fmt.Errorf("%s: %w", tuning.Name, err)
		}
		// A trial is too short for its p99 to mean anything.
		if speed := w.speed(s.figure(0.9)); speed > top {
			best, top = r, speed
			best.events = b.count(w, cmp.Or(w.rate, s.rate), w.length)
		}
	}
	if w.rate > 0 {
		return best, nil
	}
	// A short trial understates a system that takes a fixed time to settle the last event.
	_, err = b.lengthen(ctx, &best, w.length)
	return best, err
}

// lengthen repeats r with more events until it lasts for most of length, and
// returns the last sample. This also warms the system up.
func (b *bench) lengthen(ctx context.Context, r *run, length time.Duration) (sample, error) {
	for {
		s, err := r.measure(ctx, b.scratch)
		if err != nil || r.rate > 0 || s.elapsed.Seconds() >= 0.7*b.scale*length.Seconds() {
			return s, err
		}
		r.events = max(r.events+r.batch, b.count(r.workload, s.rate, length))
	}
}

// count returns the events, in whole batches, that take about length at a rate.
func (b *bench) count(w workload, rate float64, length time.Duration) int {
	return max(1, w.callers, int(b.scale*rate*length.Seconds())/w.batch) * w.batch
}

// age returns our own run, on a store that remembers a million other events.
func (b *bench) age(ctx context.Context, w workload, sys system, earlier []*entrant) (r run, err error) {
	if i := slices.IndexFunc(earlier, func(e *entrant) bool { return e.name == ours }); i >= 0 {
		r = earlier[i].run
	} else if r, err = b.tune(ctx, w, sys); err != nil {
		return r, err
	}
	trained := r.seed
	r.seed = filepath.Join(b.scratch, string(sys.name))
	if err := copyStore(r.seed, trained); err != nil {
		return r, err
	}
	q, err := r.tuning.Open(ctx, r.seed, func(*event.Event) {})
	if err != nil {
		return r, err
	}
	history := load.Webhooks(rememberedFrom, int(b.scale*remembered))
	return r, errors.Join(history.Fill(ctx, q, w.batch), q.Close())
}
