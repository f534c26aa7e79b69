package allowance_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/allowance"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/importance"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

func TestRoutineReportsLeaveHalfOfTheAllowance(t *testing.T) {
	a, p := allowance.New(), st.Policy(t)
	turns := func(text string) (count int) {
		for range 30 {
			f := st.Facts(p, st.Trigger(text, st.Source("webhook:a")), 0)
			importance.Weigh(f)
			f.Batch.Lane = work.Background
			if a.DigestExcess(f) == decide.Pass {
				count++
			}
		}
		return count
	}
	st.Equal(t, "turns", []int{turns("the check passed"), turns("ana opened a pull request")}, []int{10, 10})
}

func TestOnlyOrdinaryTurnsOfAnInstantSourceSpendTheAllowance(t *testing.T) {
	restarted, p := st.Restarting(t, allowance.New), st.Policy(t, func(c *config.Config) { c.Attention.Allowance.Turns = 1 })
	ordinary := decide.Batch{Lane: work.Background}
	for i, step := range []struct {
		source string
		batch  decide.Batch
		minute int64
		want   string
	}{
		{"webhook:a", decide.Batch{Lane: work.Actionable}, 0, ""},
		{"webhook:a", ordinary, 0, ""},
		{"webhook:a", ordinary, 5, "over_budget allowance"},
		{"webhook:a", decide.Batch{Lane: work.Background, Named: true}, 5, ""},
		{"webhook:b", ordinary, 5, ""},
		{"webhook:a", ordinary, 6, ""},
		{"monitor:x", ordinary, 6, ""},
		{"monitor:x", ordinary, 6, ""},
	} {
		f := st.Facts(p, st.Trigger("", st.Source(step.source)), step.minute*st.Minute)
		f.Batch = step.batch
		st.Equal(t, "step "+string(rune('0'+i)), st.Says(f, restarted().DigestExcess(f)), step.want)
	}
}
