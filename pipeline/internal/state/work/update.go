package work

import (
	"math"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// Defer notes on every item of a batch a reason for which it was put off.
func (s *Set) Defer(b *Batch, reason event.Reason) {
	s.Update(b, math.MaxInt, func(h *History) { h.Defer(reason) })
}

// Mark notes a rule on every item of a batch.
func (s *Set) Mark(b *Batch, rule Rules) {
	s.Update(b, math.MaxInt, func(h *History) { h.Rules |= rule })
}

// Classify notes the host's class on every scored item of a batch.
func (s *Set) Classify(b *Batch, class event.Class) {
	s.Update(b, math.MaxInt, func(h *History) {
		if h.Score() >= 0 {
			h.SetClass(class)
		}
	})
}

// Update applies change to the items of a batch until it has changed limit of
// them, and reports whether it got to the end.
func (s *Set) Update(b *Batch, limit int, change func(*History)) (done bool) {
	for it := range s.Items(b) {
		if limit == 0 {
			return false
		}
		before := it.History
		change(&it.History)
		if it.History != before {
			s.TouchItem(it)
			limit--
		}
	}
	return true
}
