package ledger

import (
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keyindex"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// An ending is a final disposition with the reason that it is counted under.
type ending struct {
	disposition event.Disposition
	reason      event.Reason
}

// endings lists every way to end. Positions are stored, so add only at the
// end. The first stands for an entry that was lost with a damaged record.
var endings = [...]ending{
	{},
	{event.Delivered, event.ReasonTurn},
	{event.Context, event.ReasonUnaddressed},
	{event.Digest, event.ReasonRateLimited},
	{event.Digest, event.ReasonHabituated},
	{event.Digest, event.ReasonNoise},
	{event.Digest, event.ReasonLaneOverflow},
	{event.Digest, event.ReasonOverBudget},
	{event.Dead, event.ReasonHostRejected},
	{event.Dead, event.ReasonMaxAttempts},
	{event.Dropped, event.ReasonSelfEcho},
	{event.Dropped, event.ReasonSenderDenied},
	{event.Dropped, event.ReasonSenderNotAllowed},
	{event.Dropped, event.ReasonDirectDisabled},
	{event.Dropped, event.ReasonGroupsDisabled},
	{event.Dropped, event.ReasonBotLoop},
	{event.Dropped, event.ReasonRetracted},
	{event.Dropped, event.ReasonDuplicate}, // imported, with nothing known of how it ended
}

// lost is the position of the first ending.
const lost = 0

// An Outcome is all that is remembered of an event, but for its identity.
type Outcome struct {
	Disposition event.Disposition
	Reason      event.Reason
	AtMS        uint64
	History     work.History
	TurnID      string // empty if it was in no turn
	Lane        work.Lane
	Attempts    uint32
}

func (o *Outcome) ending() uint8 {
	e := ending{o.Disposition, o.Reason}
	if o.Disposition == event.Digest {
		e.reason = o.History.DigestReason()
	}
	return uint8(slices.Index(endings[:], e))
}

func (o *Outcome) setEnding(position uint8) {
	e := endings[position]
	o.Disposition, o.Reason = e.disposition, e.reason
	if e.disposition == event.Digest {
		o.Reason = event.ReasonTurn
	}
}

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

// Fields implements [record.Value]. The ending is in the entry.
func (o *Outcome) Fields(c *record.Coder) {
	if c.Ungrouped() {
		o.format1Fields(c)
		return
	}
	record.Group(c, o.format1Fields) // A new field goes into this group, after those.
}

func (o *Outcome) format1Fields(c *record.Coder) {
	record.Uint(c, &o.AtMS)
	record.String(c, &o.TurnID)
	record.Uint(c, &o.Lane)
	record.Uint(c, &o.Attempts)
	c.Require(o.Lane <= work.DigestLane)
	o.History.Fields(c)
}

// An entry is the part of an outcome that stays in memory.
type entry struct {
	at     int64
	key    keyindex.Key
	source uint16
	ending uint8
}

func (e *entry) Fields(c *record.Coder) {
	record.Int(c, &e.at)
	e.key.Fields(c)
	record.Uint(c, &e.source)
	record.Uint(c, &e.ending)
	c.Require(int(e.ending) < len(endings))
}

// An openRow is an outcome whose block is not yet full.
type openRow struct {
	number  uint64
	entry   entry
	outcome Outcome
}

func (r *openRow) Fields(c *record.Coder) {
	record.Uint(c, &r.number)
	r.entry.Fields(c)
	r.outcome.Fields(c)
}
