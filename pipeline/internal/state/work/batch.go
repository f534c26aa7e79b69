package work

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
)

// A Place is where a batch waits.
type Place uint8

// The places. Their numbers are stored.
const (
	Ingress  Place = iota // accepted, and not yet gated
	Buffer                // one sender's open burst in one thread
	Classify              // scored, and waiting for the host's class
	Cadence               // waiting for a tick, a budget or the end of quiet hours
	Digest                // gathering for the next digest
	Turn                  // on a lane, or with the host
	Dead                  // a dead letter
	Ambient               // a conversation's context
	Context               // the context of one turn
	Early                 // edits and deletes whose target has not arrived
	places
)

// A Lane is an [event.Lane] by rank, the most urgent lowest.
type Lane uint8

// The lanes. Interrupts is a slot and not a lane: its turns are interactive,
// and wait for no others. RedrivenSlot is likewise for interactive turns that
// were redriven, which must not keep a person's new message waiting.
const (
	Interactive Lane = iota
	Actionable
	Background
	DigestLane
	Interrupts
	RedrivenSlot
	Slots
)

// Name returns the lane's name in the contract.
func (l Lane) Name() event.Lane {
	return [Slots]event.Lane{
		event.LaneInteractive, event.LaneActionable, event.LaneBackground, event.LaneDigest, event.LaneInteractive, event.LaneInteractive,
	}[l]
}

// A Batch is a list of items. An absorbed edit stands right behind its target,
// and moves with it. After changing a batch, call [Set.Touch].
type Batch struct {
	Conversation uint64
	Thread       uint64 // for an Early batch, the name of the target
	Order        uint64 // rises with each arrival in a place
	Due          int64
	Place        Place
	Lane         Lane
	Slot         Lane // the lane whose concurrency a turn uses
	Flags        BatchFlags
	extra        *Extra

	id, first, last table.ID
	position        int32  // in a Queue
	events          uint32 // items, less the absorbed edits
	before, after   *Batch // in a line
}

// BatchFlags is a set of facts about a batch. Moving it clears them.
type BatchFlags uint32

const (
	// Closed marks a buffer whose due time no further event puts off.
	Closed BatchFlags = 1 << iota
	// Swept marks a buffer that goes because another of its thread is due.
	Swept
	// Addressed marks a buffer with an event that is meant for the agent.
	Addressed
	// Gathering marks a buffer that waits for the rest of an album, or a cadence entry
	// that waits for more of a storm.
	Gathering
	// QuietHeld marks a cadence entry that waits for quiet hours to end.
	QuietHeld
	// Attempted marks a turn, and its context, that may never change again.
	Attempted
	// InFlight marks a turn that is with the host.
	InFlight
	// Rejected marks a dead letter that the host refused.
	Rejected
	// Charged marks a turn that has been counted in the day's spend.
	Charged
)

// Extra holds what only some batches need. A turn that waits for its first
// attempt usually has none.
type Extra struct {
	Key      uint64   // a buffer's sender, or a cadence entry's cadence
	Schedule uint64   // the schedule that set a cadence entry's due time
	Since    int64    // when a buffer opened, or a turn died
	Bytes    uint64   // of a buffer's events
	Context  table.ID // a turn's context, or a context's turn
	Attempts uint32   // the attempts that are spent
	Crashes  uint32   // the processes that died during the present attempt
	Caller   uint64   // the instance that is delivering it
	Call     uint64   // that instance's number for the call
	Origin   Place    // where a dead letter was
	Reason   string   // why it died
	TurnID   string   // its id, if that does not follow from its first event; a dead turn always has it

	LastError     string // why its latest delivery was not accepted
	FailedRound   uint64 // calls of this round or later that are accepted show that the turn is at fault
	FailedAt      int64  // when the failure that set FailedRound came
	TriedRound    uint64 // the round in which it was last turned down
	WaitingSince  int64  // the uptime at which it began to wait for the host, plus one
	Redriven      bool   // it has been a dead letter, and so is no part of its lane's backlog
	SeeksHost     bool   // its call was looking for an absent host, so a crash is not its fault
	OnLastAttempt bool   // it has been sent with its last attempt number
	Strikes       uint32 // its failures that each followed another turn's success
}

// Len counts the events of the batch, less the absorbed edits.
func (b *Batch) Len() int { return int(b.events) }

// Empty reports whether the batch has no items.
func (b *Batch) Empty() bool { return b.first == 0 }

// Is reports whether the batch has any of flags.
func (b *Batch) Is(flags BatchFlags) bool { return b.Flags&flags != 0 }

// Extra returns the batch's extra fields, to change.
func (b *Batch) Extra() *Extra {
	if b.extra == nil {
		b.extra = new(Extra)
	}
	return b.extra
}

// Peek returns the batch's extra fields, to read.
func (b *Batch) Peek() Extra {
	if b.extra == nil {
		return Extra{}
	}
	return *b.extra
}

// ExtraBytes returns the size of the strings that a turn or a dead letter has.
func (b *Batch) ExtraBytes() int {
	if b.extra == nil {
		return 0
	}
	return len(b.extra.Reason) + len(b.extra.TurnID) + len(b.extra.LastError)
}

// Fields implements [record.Value].
func (b *Batch) Fields(c *record.Coder) {
	record.Uint(c, &b.Place)
	record.Uint(c, &b.Lane)
	record.Uint(c, &b.Slot)
	record.Uint(c, &b.Flags)
	record.Uint(c, &b.Conversation)
	record.Uint(c, &b.Thread)
	record.Uint(c, &b.Order)
	record.Int(c, &b.Due)
	record.Uint(c, &b.first)
	c.Require(b.Place < places && b.Lane <= DigestLane && b.Slot < Slots)
	record.Optional(c, &b.extra, func(x *Extra) {
		record.Uint(c, &x.Key)
		record.Uint(c, &x.Schedule)
		record.Int(c, &x.Since)
		record.Uint(c, &x.Bytes)
		record.Uint(c, &x.Context)
		record.Uint(c, &x.Attempts)
		record.Uint(c, &x.Crashes)
		record.Uint(c, &x.Caller)
		record.Uint(c, &x.Call)
		record.Uint(c, &x.Origin)
		record.String(c, &x.Reason)
		record.String(c, &x.TurnID)
		record.String(c, &x.LastError)
		record.Uint(c, &x.FailedRound)
		record.Int(c, &x.FailedAt)
		record.Uint(c, &x.TriedRound)
		record.Int(c, &x.WaitingSince)
		record.Bool(c, &x.Redriven)
		record.Bool(c, &x.SeeksHost)
		record.Bool(c, &x.OnLastAttempt)
		record.Uint(c, &x.Strikes)
	})
}
