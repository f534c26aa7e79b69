package decide_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

func always(d decide.Decision) decide.Decider {
	return func(*decide.Facts) decide.Decision { return d }
}

func TestTheFirstDecisionStands(t *testing.T) {
	f := st.Facts(st.Policy(t), st.Message(""), 0)
	adjust := func(f *decide.Facts) decide.Decision {
		f.Terms.Base, f.Repeats, f.Decays = 25, 3, 2
		return decide.Pass
	}
	list := []decide.Decider{always(decide.Pass), always(decide.Context()), always(decide.Lane(work.Actionable)), adjust}
	st.Equal(t, "First of none that decides", decide.First(list[:1], f), decide.Pass)
	st.Equal(t, "First", decide.First(list, f), decide.Context())
	st.Equal(t, "the terms after First, which stops early", f.Terms, event.Terms{})
	st.Equal(t, "Score", decide.Score(list, f), decide.Context())
	st.Equal(t, "the score and repeats recorded", []int{f.History.Score(), f.History.Repeats()}, []int{9, 3})
}

func TestADecisionIsRecordedWithItsRuleAndReason(t *testing.T) {
	var h work.History
	decide.Drop(event.ReasonBotLoop).By("first").Record(&h)
	decide.Digest(event.ReasonNoise).By("second").Record(&h)
	st.Equal(t, "the rules", h.RuleNames(), []event.Rule{"first", "second"})
	st.Equal(t, "the reasons", h.Deferred(), []event.Reason{event.ReasonNoise})
}
