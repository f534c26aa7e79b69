// Package customers keeps events about different customers, orders or tickets from
// being tuned out as repeats of each other.
package customers

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/tally"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// rowCount bounds the memory.
const rowCount = 1 << 14

// Customers counts how often each kind of event has come lately about each customer.
type Customers struct{ counts tally.Tally }

// New returns a memory of no customers.
func New() *Customers { return &Customers{tally.New(rowCount)} }

// Table returns the table to save.
func (c *Customers) Table() table.Table { return c.counts.Table() }

// KeepApart lowers an event's score only for those of its repeats that were about
// the same customer.
func (c *Customers) KeepApart(f *decide.Facts) decide.Decision {
	if f.IsPersonToAgent() || f.Reading().Customer == 0 {
		return decide.Pass
	}
	r := f.Reading()
	key := work.Pair(work.Pair(f.Names.Source, r.Kind.Key), r.Customer)
	if earlier := c.counts.Add(key, f.Clock.Now, work.Wait(f.Policy.Salience.Habituation.WindowMS)); earlier < f.Decays {
		f.Decays = earlier
		f.History.Note(event.RuleOtherCustomer)
	}
	return decide.Pass
}
