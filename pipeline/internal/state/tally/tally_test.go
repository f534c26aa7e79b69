package tally_test

import (
	"testing"

	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/tally"
)

func TestACountLastsUntilItExpiresOrIsPushedOut(t *testing.T) {
	restarted := st.Restarting(t, func() tally.Tally { return tally.New(4) })
	var counts []int
	for _, step := range [][2]int64{{1, 0}, {1, 9}, {2, 9}, {1, 18}, {1, 30}, {5, 30}, {1, 30}} {
		counts = append(counts, restarted().Add(uint64(step[0]), step[1], 10))
	}
	st.Equal(t, "the earlier counts", counts, []int{0, 1, 0, 2, 0, 0, 0})
}
