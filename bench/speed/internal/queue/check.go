package queue

import (
	"fmt"
	"sync/atomic"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func checkAccepted(results []event.IngestResult, n int) error {
	if len(results) != n {
		return fmt.Errorf("%d results for %d events", len(results), n)
	}
	for _, r := range results {
		if r.Disposition != event.Accepted {
			return fmt.Errorf("event %s is %s: %s", r.Event.ID, r.Disposition, r.Reason)
		}
	}
	return nil
}

// A turnCounter hands the events of each turn to a handler, and counts the turns.
type turnCounter struct {
	handle            Handler
	turns, summarized atomic.Int64
}

func (c *turnCounter) take(turn *event.Turn) {
	c.turns.Add(1)
	if turn.Summary != "" {
		c.summarized.Add(1)
	}
	for i := range turn.Events {
		c.handle(&turn.Events[i])
	}
}

// check fails unless n events came between two counts, and each was delivered in a
// turn of its own, with a summary.
func (c *turnCounter) check(before, after event.Stats, n int) error {
	accepted, turns, summarized := after.Accepted-before.Accepted, c.turns.Load(), c.summarized.Load()
	diverted := after.Outcomes.Total() - after.Outcomes.Delivered
	if accepted != uint64(n) || diverted > 0 || after.Held.Total() > 0 || turns != int64(n) || summarized != turns {
		return fmt.Errorf("of %d events %d were accepted, and made %d turns, %d of them with a summary: settled %+v, held %+v",
			n, accepted, turns, summarized, after.Outcomes, after.Held)
	}
	return nil
}
