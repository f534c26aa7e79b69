package classify

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

func familiar(likeness float64) func() float64 { return func() float64 { return likeness } }

func TestTheBudgetGoesToTheLeastSure(t *testing.T) {
	w, p := New(), stagetest.Policy(t)
	asked := func(score int, likeness float64) (count int) {
		for w.ShouldAskOptional(p, score, familiar(likeness), 0) {
			count++
		}
		return count
	}
	stagetest.Equal(t, "questions for the promoted, the familiar, bulk mail and the neutral",
		[]int{asked(45, 0), asked(25, 0.9), asked(10, 0), asked(25, 0)}, []int{0, 0, 37, 53})
	stagetest.Equal(t, "some is left for a borderline score", w.ShouldAsk(p, 35, 0), true)
}

func TestAnOptionalQuestionGivesWay(t *testing.T) {
	w, p, set := New(), stagetest.Policy(t), work.NewSet(new(uint64))
	mayAsk := func(now int64) bool { return w.ShouldAskOptional(p, 25, familiar(0), now) }
	first, second := stagetest.Batch(set, work.Background, 1, 1), stagetest.Batch(set, work.Background, 1, 2)
	w.AskOptional(1, first, 0)
	w.Restore(first)
	stagetest.Equal(t, "a second question at once", mayAsk(0), false)
	w.Restore(second)
	for _, want := range []*work.Batch{first, second} {
		if got, _ := w.Next(); got != want {
			t.Fatal("the thread still waits for its answer")
		}
	}

	w.AskOptional(2, first, 0)
	w.Restore(first)
	w.Answer(2, "")
	w.Next()
	stagetest.Equal(t, "questions after a failure", []bool{mayAsk(optionalPauseMS - 1), mayAsk(optionalPauseMS)}, []bool{false, true})
}
