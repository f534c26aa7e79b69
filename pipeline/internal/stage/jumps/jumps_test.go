package jumps_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/jumps"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
)

func TestAFigureFarOutsideItsRangeIsNews(t *testing.T) {
	restarted, p := st.Restarting(t, jumps.New), st.Policy(t)
	for _, step := range []struct {
		hour          int64
		text          string
		news, promote bool
	}{
		{0, "cpu 5%, 1 job", false, false},
		{0, "cpu 40%, 20 jobs", false, false}, // The range is not known yet.
		{0, "cpu 6%, 3 jobs", false, false},
		{0, "cpu 60%, 150 jobs", false, false},
		{0, "cpu 7%, 9000 jobs", true, false},
		{0, "cpu 99%, 3 jobs", true, true},
		{0, "cpu 99%, 9000 jobs", false, false},
		{0, "no figure", false, false},
		{3, "cpu 5%, 2 jobs", false, false},
		{3, "cpu 5%, 2 jobs", false, false},
		{3, "cpu 5%, 2 jobs", false, false},
		{3, "cpu 99%, 2 jobs", true, true},
	} {
		f := st.Facts(p, st.Trigger(step.text), step.hour*st.Hour)
		f.Decays = 3
		noted := st.Says(f, restarted().TellJump(f)) == "jump"
		st.Equal(t, step.text, []bool{noted, f.Decays == 0, f.IsPromoted()}, []bool{step.news, step.news, step.promote})
	}
}
