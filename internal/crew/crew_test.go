package crew

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
)

// Each test fails, as its bubble ends, if a worker is left behind.

func TestAJobThatBlocksHoldsUpOnlyWhatIsPastTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		var started []int
		release := make(chan struct{})
		c := New(3, func(job int) {
			mu.Lock()
			started = append(started, job)
			mu.Unlock()
			<-release
		})
		defer c.Close()
		defer close(release)
		for job := range 9 {
			c.Add(job)
		}
		for want := []int{0, 1, 2}; len(want) < 9; want = append(want, len(want)) {
			synctest.Wait()
			if got := slices.Sorted(slices.Values(started)); !slices.Equal(got, want) {
				t.Fatalf("started %v, want %v", got, want)
			}
			release <- struct{}{}
		}
	})
}

func TestWorkersAreUsedAgainUntilDismissed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		done := 0
		c := New(100, func(n int) { done += n })
		for range 50 {
			c.Add(1)
			synctest.Wait()
		}
		if done != 50 || len(c.idle) != 1 {
			t.Errorf("%d jobs were done by %d workers, want 50 by 1", done, len(c.idle))
		}
		c.Dismiss()
	})
}

func TestAClosedCrewStillRunsItsJobs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		done := 0
		c := New(1, func(n int) { done += n })
		c.Close()
		c.Add(1)
		c.Add(2)
		if synctest.Wait(); done != 3 {
			t.Errorf("the jobs add up to %d, want 3", done)
		}
	})
}
