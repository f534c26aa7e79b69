package classify

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
)

func TestThePromotedEventWithMostDoubtIsReviewed(t *testing.T) {
	w, p := New(), stagetest.Policy(t)
	propose := func(score int, likeness float64, now int64) {
		w.ProposeReview(p, score, familiar(likeness), func() Review { return Review{Score: score} }, now)
	}
	asked := func(now int64) (score int) {
		if r, _ := w.AskReview(p, func() uint64 { return 7 }, now); r != nil {
			return r.Score
		}
		return 0
	}
	propose(39, 0, 0)
	propose(45, 0.9, 0)
	stagetest.Equal(t, "a review of what is not promoted, or is familiar", w.HasReview(), false)

	propose(60, 0, 0)
	propose(45, 0, 0)
	propose(50, 0, 0)
	stagetest.Equal(t, "the score of the one that is asked about", asked(0), 45)
	propose(40, 0, 0)
	stagetest.Equal(t, "other questions meanwhile", asked(0) != 0 || w.ShouldAskOptional(p, 25, familiar(0), 0), false)
	w.Answer(8, event.ClassUrgent)
	stagetest.Equal(t, "another question's answer is taken", w.TakeReviewed() != nil, false)
	w.Answer(7, event.ClassNoise)
	stagetest.Equal(t, "the class", w.TakeReviewed().Class, event.ClassNoise)

	propose(45, 0, 0)
	stagetest.Equal(t, "a stale review is asked", asked(reviewWaitMS), 0)
	propose(45, 0, reviewWaitMS)
	w.DropReview()
	stagetest.Equal(t, "a dropped review is asked", asked(reviewWaitMS), 0)

	propose(45, 0, reviewWaitMS)
	asked(reviewWaitMS)
	w.Answer(7, "")
	w.TakeReviewed()
	propose(45, 0, reviewWaitMS)
	stagetest.Equal(t, "a review is asked just after a failure", asked(reviewWaitMS), 0)
}
