package budget

import (
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A day is one day's spend. Its bounds are on the clock that never goes back, so
// setting the machine's clock back neither refills the budget nor strands it.
type day struct {
	date                     string
	start, end               int64
	total, budgeted, digests event.Cost
	sources                  uint32 // how many are counted apart
}

func (d *day) Fields(c *record.Coder) {
	record.String(c, &d.date)
	record.Int(c, &d.start)
	record.Int(c, &d.end)
	for _, cost := range []*event.Cost{&d.total, &d.budgeted, &d.digests} {
		record.Uint(c, &cost.Turns)
		record.Uint(c, &cost.Tokens)
	}
	record.Uint(c, &d.sources)
	c.Require(d.start < d.end)
}

// next returns the day that the machine's clock shows, once d is over. If the clock
// was set back, that is still d, which then lasts longer.
func (d day) next(p *policy.Policy, clock work.Clock) day {
	now := time.UnixMilli(clock.Wall).In(p.Zone())
	midnight := func(days int) int64 {
		return clock.FromWall(time.Date(now.Year(), now.Month(), now.Day()+days, 0, 0, 0, 0, now.Location()).UnixMilli())
	}
	if date := now.Format(time.DateOnly); date != d.date {
		d = day{date: date, start: min(midnight(0), clock.Now)}
	}
	// Where the clocks skip midnight, Go may give the hour before it.
	d.end = max(midnight(1), clock.Now+60_000)
	return d
}

// A priority says how much of the budget a turn may draw on.
type priority uint8

const (
	exempt    priority = iota // a person's message or a critical alert
	important                 // any other turn of the interactive or the actionable lane
	ordinary                  // a turn of the background lane
	digest
)

// These are shares of the budget. Each kind of turn stops when the day's whole spend
// reaches its share, so what is more important crowds out what is less, and never
// the other way round.
const (
	// Important turns may run ahead of the clock. They leave a little for the digests
	// that carry what did not fit.
	importantLead, importantMost = 0.25, 0.9
	// Ordinary turns get half, evenly through the day.
	ordinaryLead, ordinaryPace = 0.05, 0.5
	// However much else is spent, digests get this much, evenly through the day.
	digestPace = 0.15
)

// affords reports whether a turn fits the budget at a time in the day.
func (d *day) affords(limit event.Cost, p priority, tokens uint64, at int64) bool {
	passed := float64(at-d.start) / float64(d.end-d.start)
	fits := func(limit, spent, onDigests, cost uint64) bool {
		budget, after := float64(limit), float64(spent+cost)
		switch {
		case limit == 0:
			return true
		case p == important: // The turn that crosses the paced share still goes, so a small budget can start.
			return after <= budget*importantMost && float64(spent) < budget*(importantLead+passed)
		case p == ordinary:
			return after <= budget*(ordinaryLead+ordinaryPace*passed)
		default:
			return after <= budget && float64(onDigests) <= budget*digestPace*passed
		}
	}
	return p == exempt ||
		fits(limit.Turns, d.budgeted.Turns, d.digests.Turns, 1) && fits(limit.Tokens, d.budgeted.Tokens, d.digests.Tokens, tokens) ||
		p == digest && d.affords(limit, ordinary, tokens, at)
}

func add(to *event.Cost, turns, tokens uint64) {
	to.Turns += turns
	to.Tokens += tokens
}
