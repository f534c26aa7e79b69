// Package customers keeps events about different customers, orders or tickets from
// being tuned out as repeats of each other.
package customers

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// rowCount bounds the memory. A count that another pushes out starts again from zero.
const rowCount = 1 << 14

// A count is how often one kind of event has come about one customer.
type count struct {
	key    uint64
	events uint16
}

func (n *count) Fields(c *record.Coder) {
	record.Uint(c, &n.key)
	record.Uint(c, &n.events)
}

// Customers holds the recent counts.
type Customers struct{ counts *table.Map[count, *count] }

// New returns a memory of no customers.
func New() *Customers { return &Customers{table.NewMap[count](40)} }

// Table returns the table to save.
func (c *Customers) Table() table.Table { return c.counts }

// KeepApart lowers an event's score only for those of its repeats that were about
// the same customer.
func (c *Customers) KeepApart(f *decide.Facts) decide.Decision {
	if f.IsPersonToAgent() || f.Reading().Customer == 0 {
		return decide.Pass
	}
	r, now := f.Reading(), f.Clock.Now
	seen := count{key: work.Pair(work.Pair(f.Names.Source, r.Kind.Key), r.Customer)}
	if row := c.counts.Get(seen.key%rowCount, now); row != nil && row.key == seen.key {
		seen = *row
	}
	if earlier := int(seen.events); earlier < f.Decays {
		f.Decays = earlier
		f.History.Note(event.RuleOtherCustomer)
	}
	seen.events = min(seen.events+1, 1<<15)
	c.counts.Put(seen.key%rowCount, seen, now+work.Wait(f.Policy.Salience.Habituation.WindowMS))
	return decide.Pass
}
