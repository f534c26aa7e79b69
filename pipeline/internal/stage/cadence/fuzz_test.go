package cadence_test

import (
	"slices"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/cadence"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// Whatever ticks and budgets were stored, each entry leaves exactly once, within
// a few wakes, and no moment releases more than the budget.
func FuzzRows(f *testing.F) {
	policies := map[bool]*policy.Policy{false: st.Policy(f, paced("every(10m)")), true: st.Policy(f, paced("instant"))}
	for _, instant := range []bool{false, true} {
		seed := stageOn(f, policies[instant])
		seed.background(noon-tick, 10)
		seed.Serve(seed.p, st.At(noon))
		f.Add(st.Rows(f, st.Tables(seed.Tables())...), instant)
	}
	f.Fuzz(func(t *testing.T, plain []byte, instant bool) {
		s := stageOn(t, policies[instant])
		if !st.LoadRows(t, plain, st.Tables(s.Tables())...) {
			return
		}
		offered := []uint64{10, 20, 30, 40, 50}
		left := s.background(noon, offered...)
		released := map[int64]int{noon: len(left)}
		for wall, calls := noon, 0; s.Wake() != work.Never; calls++ {
			wall = max(wall, int64(st.At(wall).ToWall(s.Wake())))
			b, result := s.Serve(s.p, st.At(wall))
			if b == nil || calls > 10*len(offered) {
				t.Fatalf("only %v have left after %d calls, at %d", left, calls, wall)
			}
			if result != cadence.Wait {
				left = append(left, st.Bodies(s.set, b)...)
				s.set.Move(b, work.Turn)
			}
			if result == cadence.Release {
				released[wall]++
			}
		}
		slices.Sort(left)
		st.Equal(t, "what has left", left, offered)
		for wall, n := range released {
			if n > 2 {
				t.Errorf("%d turns at %d, on a budget of 2", n, wall)
			}
		}
	})
}
