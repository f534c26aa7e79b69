package owner_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"
)

func TestCallersThatComeStraightBackStayInOneCommit(t *testing.T) {
	const callers, rounds = 16, 20
	simulate(t, func(r *rig) {
		r.start().store.set(func(_ context.Context, _ bool, call func() error) error {
			time.Sleep(10 * time.Millisecond)
			return call()
		})
		before := r.store.commits.Load()
		var group sync.WaitGroup
		for caller := range callers {
			group.Go(func() {
				time.Sleep(time.Duration(caller%2) * 5 * time.Millisecond) // Half of them miss the first commit.
				for _, e := range series(fmt.Sprint("caller", caller, "-"), rounds, apart) {
					if _, err := r.offer(r.instance, e); err != nil {
						r.Error(err)
					}
					time.Sleep(50 * time.Microsecond)
				}
			})
		}
		group.Wait()
		// Two groups that took turns would need twice as many.
		if commits := r.store.commits.Load() - before; commits > rounds+3 {
			r.Errorf("%d calls from each of %d callers took %d commits", rounds, callers, commits)
		}
	})
}
