package classify

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// An optional question is about an event whose score is not borderline. It is asked for
// what the answer will teach, and gives way to everything else.
const (
	// optionalShare of the hourly budget may go to optional questions. The rest is kept
	// for borderline scores.
	optionalShare = 0.75
	// An event with a doubt of fullDoubt may spend all of that share, and one with less
	// only a part of it. So the last questions of an hour go to the least sure events.
	leastDoubt, fullDoubt = 0.2, 0.6
	// optionalPauseMS passes without an optional question after one that got no class.
	optionalPauseMS = 10 * 60_000
)

// ShouldAskOptional reports whether to ask an optional question, and if so spends the
// budget. That would delay an event that is promoted, which gets a [Review] instead.
// The function familiarity says how like the event a labelled one is, from 0 to 1.
func (w *Waiting) ShouldAskOptional(p *policy.Policy, score int, familiarity func() float64, now int64) bool {
	promoted, reviewing := int(p.Salience.Thresholds.Actionable), w.review != nil && w.review.question != 0
	if p.Salience.Borderline == nil || score >= promoted || len(w.asked) > 0 || reviewing {
		return false
	}
	return w.spendOptional(p, (1-familiarity())*float64(score)/float64(promoted), now)
}

// spendOptional spends the budget on an optional question, if its doubt is enough for what is left.
func (w *Waiting) spendOptional(p *policy.Policy, doubt float64, now int64) bool {
	band := p.Salience.Borderline
	if band == nil || now < w.pausedUntil {
		return false
	}
	share := optionalShare * min(1, doubt/fullDoubt)
	return doubt >= leastDoubt && w.budget.TakeHourly(0, uint32(share*float64(band.BudgetPerHour)), now)
}

// AskOptional is [Waiting.Ask] for an optional question.
func (w *Waiting) AskOptional(id uint64, b *work.Batch, now int64) {
	w.Ask(id, b)
	w.asked[b].optional, w.asked[b].at = true, now
}

// giveWay stops waiting for the answer to a thread's optional question, if it has one.
func (w *Waiting) giveWay(thread uint64) {
	if q := w.asked[w.byThread[thread]]; q != nil && q.optional {
		delete(w.byQuestion, q.id)
		q.answered = true
	}
}
