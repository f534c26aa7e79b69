package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/load"
	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/profile"
	"github.com/tinyhumansai/tinyeventqueues/bench/speed/internal/queue"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// A run is one pass of a workload through a system, on a store of its own.
type run struct {
	workload
	tuning  queue.Tuning
	events  int
	seed    string // a folder with the store to start from, or "" for an empty one
	profile string // where profiles go, less the ending, or ""
}

// A sample is what a run measured.
type sample struct {
	elapsed   time.Duration // from the first enqueue until the last event is settled
	rate      float64       // events a second
	latencies []float64     // milliseconds, for a workload with a rate
}

func (r run) measure(ctx context.Context, scratch string) (s sample, err error) {
	dir, err := os.MkdirTemp(scratch, "run-")
	if err != nil {
		return s, err
	}
	defer os.RemoveAll(dir)
	if r.seed != "" {
		if err := copyStore(dir, r.seed); err != nil {
			return s, err
		}
	}

	stream := load.Webhooks(0, r.events)
	receipts := load.NewReceipts(stream)
	handle := receipts.Handle
	var watch *load.Stopwatch
	if r.rate > 0 {
		watch = load.NewStopwatch(stream)
		handle = func(e *event.Event) {
			watch.Handle(e)
			receipts.Handle(e)
		}
	}
	q, err := r.tuning.Open(ctx, dir, handle)
	if err != nil {
		return s, err
	}
	defer func() { err = errors.Join(err, q.Close()) }()

	runtime.GC() // so that no run collects the garbage of the one before
	err = profile.During(r.profile, func() (err error) {
		start := time.Now()
		if watch != nil {
			err = watch.Stream.Pace(ctx, q, r.rate, r.batch)
		} else {
			err = stream.Push(ctx, q, r.callers, r.batch)
		}
		if err == nil {
			err = q.Await(ctx, r.events)
		}
		s.elapsed = time.Since(start)
		return err
	})
	if err != nil {
		return s, err
	}
	s.rate = float64(r.events) / s.elapsed.Seconds()
	if watch != nil {
		s.latencies = watch.Milliseconds()
	}
	return s, errors.Join(q.Check(ctx, r.events), receipts.Check()) // in this order, since serve's check calls the handler
}

// copyStore copies a closed store, and syncs it so that the run does not.
func copyStore(to, from string) error {
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		return err
	}
	return filepath.WalkDir(to, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(f.Sync(), f.Close())
	})
}
