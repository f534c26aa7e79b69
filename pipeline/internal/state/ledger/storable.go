package ledger

import (
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// Storable returns the nearest thing that a ledger can hold to an outcome from
// another queue. If there is nothing near, all that is kept is that the event has
// been seen before.
func (o Outcome) Storable() Outcome {
	switch o.Disposition {
	case event.Delivered, event.Digest:
		o.Reason = event.ReasonTurn
	case event.Context:
		o.Reason = event.ReasonUnaddressed
	default:
		if slices.Index(endings[:], ending{o.Disposition, o.Reason}) <= lost {
			o.Disposition, o.Reason = event.Dropped, event.ReasonDuplicate
		}
	}
	return o
}
