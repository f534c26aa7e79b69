package dispatch

import "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"

// A CallQueue stands between the committed calls and the host, and holds each prefetched
// call until its lane has a free slot. Answer the calls that it gives up with a [Reply]
// that has Recalled set. The zero value is ready, and is not safe for concurrent use.
//
// Its times are in milliseconds, on any clock that does not go back.
type CallQueue struct {
	open    [work.Slots]int
	waiting [work.Slots][]queuedCall
}

type queuedCall struct {
	*Call
	until int64
}

// Add reports whether a call is to be made now. If not, it keeps the call.
func (q *CallQueue) Add(c *Call, now int64) bool {
	if c.Concurrency > 0 && (q.open[c.Slot] >= c.Concurrency || len(q.waiting[c.Slot]) > 0) {
		q.waiting[c.Slot] = append(q.waiting[c.Slot], queuedCall{c, now + PrefetchMS})
		return false
	}
	q.open[c.Slot]++
	return true
}

// End frees the slot of a call that was made. If the host accepted that, End returns the
// call to make next, if any. Otherwise the host may be in trouble, and End gives up every call.
func (q *CallQueue) End(slot work.Lane, accepted bool, now int64) (next *Call, recalled []uint64) {
	q.open[slot]--
	if !accepted {
		return nil, q.Recall()
	}
	recalled = q.Expire(now)
	if waiting := q.waiting[slot]; len(waiting) > 0 && q.open[slot] < waiting[0].Concurrency {
		next = waiting[0].Call
		waiting[0], q.waiting[slot] = queuedCall{}, waiting[1:]
		q.open[slot]++
	}
	return next, recalled
}

// Expire gives up every call if one has waited for [PrefetchMS]. The later ones go too,
// so that none overtakes it.
func (q *CallQueue) Expire(now int64) (recalled []uint64) {
	for _, waiting := range q.waiting {
		if len(waiting) > 0 && waiting[0].until <= now {
			return q.Recall()
		}
	}
	return nil
}

// Recall gives up every call that waits, and returns their numbers.
func (q *CallQueue) Recall() (recalled []uint64) {
	for _, waiting := range q.waiting {
		for _, c := range waiting {
			recalled = append(recalled, c.ID)
		}
	}
	clear(q.waiting[:])
	return recalled
}
