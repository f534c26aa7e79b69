package classify_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/classify"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

func TestTheHostIsAskedInsideTheBandAndWithinTheBudget(t *testing.T) {
	band := func(b *config.Borderline) *policy.Policy {
		return st.Policy(t, func(c *config.Config) { c.Pipeline.Salience.Borderline = b })
	}
	s, p := classify.New(), band(&config.Borderline{Low: 30, High: 45, BudgetPerHour: 2})
	st.Equal(t, "29, 45, 30, 44", []bool{s.ShouldAsk(p, 29, 0), s.ShouldAsk(p, 45, 0), s.ShouldAsk(p, 30, 0), s.ShouldAsk(p, 44, 0)}, []bool{false, false, true, true})
	before := s
	s = classify.New()
	st.Restart(t, st.Tables(before.Table()), st.Tables(s.Table()))
	st.Equal(t, "around the refill", []bool{s.ShouldAsk(p, 30, st.Hour-1), s.ShouldAsk(p, 30, st.Hour)}, []bool{false, true})
	st.Equal(t, "with no band", classify.New().ShouldAsk(band(nil), 30, 0), false)
	st.Equal(t, "with no budget", classify.New().ShouldAsk(band(&config.Borderline{Low: 30, High: 45}), 30, 0), false)
}

func TestAThreadWaitsInOrderForItsAnswer(t *testing.T) {
	set, w := work.NewSet(new(uint64)), classify.New()
	asked, behind, other := st.Batch(set, 0, 1, 1), st.Batch(set, 0, 1, 2), st.Batch(set, 0, 2, 3)
	w.Ask(7, asked)
	for _, b := range []*work.Batch{asked, behind, other} {
		w.Restore(b)
	}
	next := func(want *work.Batch, wantClass event.Class) {
		t.Helper()
		b, class := w.Next()
		st.Equal(t, "the next batch and its class", []any{st.Bodies(set, b), class}, []any{st.Bodies(set, want), wantClass})
	}
	next(other, "")
	next(nil, "")
	w.Answer(7, event.ClassUrgent)
	w.Answer(7, event.ClassNoise) // A second answer is ignored.
	next(asked, event.ClassUrgent)
	st.Equal(t, "Has", w.Has(1), true)
	next(behind, "")
	st.Equal(t, "Has at the end", w.Has(1), false)
}
