package engine

import (
	"flag"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
)

// maxFailedSeeds is how many seeds may fail before the rest are given up, without
// -failfast. A long run thus shows its different faults all at once.
const maxFailedSeeds = 20

// seedCount returns how many seeds the flags ask for.
func seedCount() uint64 {
	switch {
	case *seeds > 0:
		return *seeds
	case testing.Short():
		return 100
	}
	return 200
}

// forEachSeed plays the seeds that the flags name, on all processors.
func forEachSeed(t *testing.T, play func(*simulation)) {
	allowed := uint64(maxFailedSeeds)
	if flag.Lookup("test.failfast").Value.String() == "true" {
		allowed = 1
	}
	var started, failed atomic.Uint64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for n := started.Add(1); n <= seedCount() && failed.Load() < allowed; n = started.Add(1) {
				seed := *firstSeed + n - 1
				s := newSimulation(seed)
				if err := caught(func() { play(s) }); err != nil {
					t.Errorf("seed %d (repeat with -seed %d -seeds 1): %v", seed, seed, err)
					failed.Add(1)
				}
			}
		})
	}
	workers.Wait()
}
