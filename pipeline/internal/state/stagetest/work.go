package stagetest

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/keyindex"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// Seed is the seed of every test's names.
const Seed work.Seed = 7

// Policy returns the shipped policy, after changes.
func Policy(t testing.TB, changes ...func(*config.Config)) *policy.Policy {
	t.Helper()
	cfg := config.Default()
	for _, change := range changes {
		change(&cfg)
	}
	p, err := policy.New(cfg)
	Must(t, err)
	return p
}

// Night makes the hours from 22:00 to 07:00 quiet on lanes.
func Night(lanes ...event.Lane) func(*config.Config) {
	return func(c *config.Config) {
		c.Attention.QuietHours = []config.QuietHours{{From: "22:00", To: "07:00", Lanes: lanes}}
	}
}

// Lengths of time. Time zero is midnight in UTC.
const (
	Minute int64 = 60_000
	Hour         = 60 * Minute
)

// Skew is how far the Now of a clock from At is ahead of its Wall, so that a
// stage which confuses the two fails.
const Skew = 1000*Hour + 1

// At returns the clock at a wall time.
func At(wall int64) work.Clock { return work.Clock{Now: wall + Skew, Wall: wall} }

// Message returns what a person says in a group, to nobody, after changes.
func Message(text string, changes ...func(*event.Event)) *event.Event {
	e := &event.Event{
		ID: "1", Source: "channel:irc", Conversation: "ops", Sender: event.Sender{ID: "ana"}, Kind: event.KindMessage, Text: text,
	}
	for _, change := range changes {
		change(e)
	}
	return e
}

// Direct makes an event a direct message.
func Direct(e *event.Event) { e.Direct = true }

// Bot makes an event a bot's.
func Bot(e *event.Event) { e.Sender.Bot = true }

// From sets an event's sender.
func From(id string) func(*event.Event) { return func(e *event.Event) { e.Sender.ID = id } }

// Kind sets an event's kind.
func Kind(kind event.Kind) func(*event.Event) { return func(e *event.Event) { e.Kind = kind } }

// Item adds an item that is known by the number of its body.
func Item(set *work.Set, body uint64) *work.Item {
	it := &work.Item{Body: body, Key: Key(body), Size: 10}
	set.Add(it)
	return it
}

// Key returns a different key for each number.
func Key(n uint64) keyindex.Key { return keyindex.Key{uint32(work.Pair(n, 0)), uint32(n), 0} }

// Batch returns a batch of new items, ready for a lane, in conversation 1.
func Batch(set *work.Set, lane work.Lane, thread uint64, bodies ...uint64) *work.Batch {
	b := set.New(work.Buffer, 1, thread)
	b.Lane = lane
	for _, body := range bodies {
		set.Append(b, Item(set, body))
	}
	return b
}

// Bodies lists the items of a batch, which may be nil.
func Bodies(set *work.Set, b *work.Batch) (bodies []uint64) {
	if b == nil {
		return nil
	}
	for it := range set.Items(b) {
		bodies = append(bodies, it.Body)
	}
	return bodies
}

// Holds stops the test unless a batch, which may be nil, has just those items.
func Holds(t testing.TB, set *work.Set, b *work.Batch, bodies ...uint64) {
	t.Helper()
	Equal(t, "the batch", Bodies(set, b), bodies)
}

// Restore loads a set that was never saved into an empty one, and returns the
// batches for a stage to restore.
func Restore(t testing.TB, from, to *work.Set) []*work.Batch {
	t.Helper()
	Restart(t, Tables(from.Tables()), Tables(to.Tables()))
	batches, err := to.Restore()
	Must(t, err)
	return batches
}
