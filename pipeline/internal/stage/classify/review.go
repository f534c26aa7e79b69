package classify

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
)

// reviewWaitMS is how long a review may wait for the host to have nothing else to do.
const reviewWaitMS = 5 * 60_000

// A Review is an optional question about an event that was promoted. Such an event must not
// wait for a class, so the host is asked after its turn, and the answer serves only for learning.
type Review struct {
	Event event.Event
	Score int
	Terms event.Terms
	Class event.Class // the answer

	doubt    float64
	at       int64  // when it was proposed, and then when it was asked
	question uint64 // zero until it is asked
	answered bool
}

// ProposeReview offers a promoted event for review. Only the one about which there is most
// doubt is kept. The functions are called only if need be: familiarity says how like the
// event a labelled one is, from 0 to 1, and review returns the event's review.
func (w *Waiting) ProposeReview(p *policy.Policy, score int, familiarity func() float64, review func() Review, now int64) {
	promoted := int(p.Salience.Thresholds.Actionable)
	if p.Salience.Borderline == nil || score < max(1, promoted) {
		return
	}
	doubt, least := float64(promoted)/float64(score), leastDoubt
	if r := w.review; r != nil && r.question != 0 {
		return
	} else if r != nil && now < r.at+reviewWaitMS {
		least = r.doubt
	}
	if doubt <= least {
		return
	}
	doubt *= 1 - familiarity()
	if doubt > least {
		w.review = new(review())
		w.review.doubt, w.review.at = doubt, now
	}
}

// HasReview reports whether a review waits to be asked, or for its answer to be taken.
func (w *Waiting) HasReview() bool { return w.review != nil }

// AskReview returns the review to ask the host about, if the budget allows one, and spends
// that. Call it only while the host has nothing to do. The function number names the question.
func (w *Waiting) AskReview(p *policy.Policy, number func() uint64, now int64) (r *Review, question uint64) {
	r = w.review
	if r == nil || r.question != 0 || len(w.asked) > 0 {
		return nil, 0
	}
	if now >= r.at+reviewWaitMS || !w.spendOptional(p, r.doubt, now) {
		w.review = nil
		return nil, 0
	}
	r.question, r.at = number(), now
	return r, r.question
}

// TakeReviewed returns the review that the host has answered, or nil.
func (w *Waiting) TakeReviewed() *Review {
	r := w.review
	if r == nil || !r.answered {
		return nil
	}
	w.review = nil
	return r
}

// DropReview forgets the review's event, and so learns nothing from its answer.
func (w *Waiting) DropReview() { w.review = nil }

func (w *Waiting) answerReview(id uint64, class event.Class) {
	r := w.review
	if r == nil || r.question != id {
		return
	}
	r.Class, r.answered = class, true
	if class == "" {
		w.pausedUntil = r.at + optionalPauseMS
	}
}
