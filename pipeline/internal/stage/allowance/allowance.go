// Package allowance has the agent read a quiet source one event at a time, and skim a
// flooding one in digests.
package allowance

import (
	"cmp"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/bucket"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/reading"
)

// Allowances holds a token bucket of ordinary turns for each source.
type Allowances struct{ turns bucket.Buckets }

// New returns allowances that are all unspent.
func New() *Allowances { return &Allowances{bucket.New()} }

// Table returns the table to save.
func (a *Allowances) Table() table.Table { return a.turns.Table() }

// DigestExcess spends one of its source's ordinary turns on a batch for the background
// lane, and sends the batch to the digest if there is none. A source with a scheduled
// cadence needs no allowance, since the budget of each tick bounds its turns.
func (a *Allowances) DigestExcess(f *decide.Facts) decide.Decision {
	p, limit := f.Policy, f.Policy.Attention.Allowance
	if f.Batch.Lane != work.Background || f.Batch.Named || limit.Turns == 0 || f.IsPersonToAgent() {
		return decide.Pass
	}
	cadence := cmp.Or(p.Source(f.Event.Source).Cadence, p.Lane(work.Background).Cadence)
	rate := bucket.Rate{Capacity: limit.Turns, PerHour: uint64(limit.RefillPerHour)}
	if !cadence.Instant() {
		return decide.Pass
	}
	// Routine reports may spend only half, so that green checks leave turns for a pull request.
	source, now := f.Names.Source, f.Clock.Now
	if a.turns.Tokens(source, rate, now) <= limit.Turns/2 && isRoutine(f) || !a.turns.Take(source, rate, now) {
		return decide.Digest(event.ReasonOverBudget).By(event.RuleAllowance)
	}
	return decide.Pass
}

// isRoutine reports whether an event is a report of success that ends no alert, and whose
// repeats would not have been told apart by their customers.
func isRoutine(f *decide.Facts) bool {
	h := f.History
	return h.Noted(event.RuleRoutine) && !h.Noted(event.RuleRecovered) && !h.Noted(event.RuleOtherCustomer) && f.Reading().Status == reading.Resolved
}
