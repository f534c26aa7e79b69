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
	if cadence.Instant() && !a.turns.Take(f.Names.Source, rate, f.Clock.Now) {
		return decide.Digest(event.ReasonOverBudget).By(event.RuleAllowance)
	}
	return decide.Pass
}
