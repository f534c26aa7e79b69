// Package dedupe recognises a copy of an event that has another id, by the
// event's [event.Dedupe]. The ledger recognises copies that have the same id.
package dedupe

import (
	"github.com/zeebo/xxh3"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// Past these limits a copy is delivered as well, so nothing is lost.
const (
	maxKeys     = 100_000
	maxWindowMS = 7 * 24 * 3600 * 1000
)

// Keys holds the keys of recent events.
type Keys struct {
	firsts *table.Map[first, *first] // by source and key
}

// A first is the event that opened a key's window.
type first struct{ receivedAtMS uint64 }

func (f *first) Fields(c *record.Coder) { record.Uint(c, &f.receivedAtMS) }

// New returns keys that have seen nothing.
func New() *Keys { return &Keys{firsts: table.NewMap[first](40)} }

// Table returns the table to save.
func (k *Keys) Table() table.Table { return k.firsts }

// IsCopy reports whether an event with e's key was received within e's window. If
// none was, e opens a new window. A copy does not lengthen the window, so an event
// that keeps happening is heard once in each.
func (k *Keys) IsCopy(seed work.Seed, e *event.Event, now int64) bool {
	if e.Dedupe.Key == "" || windowOf(e) <= 0 {
		return false
	}
	if k.Has(seed, e, now) {
		return true
	}
	if key := keyOf(seed, e); k.firsts.Len() < maxKeys || k.firsts.Get(key, now) != nil {
		k.firsts.Put(key, first{e.ReceivedAtMS}, now+windowOf(e))
	}
	return false
}

// Has is IsCopy for an event that has a key, and opens no window.
func (k *Keys) Has(seed work.Seed, e *event.Event, now int64) bool {
	// Times of receipt are compared, because a recorded day may be ingested in a second.
	earlier := k.firsts.Get(keyOf(seed, e), now)
	return earlier != nil && max(e.ReceivedAtMS, earlier.receivedAtMS)-min(e.ReceivedAtMS, earlier.receivedAtMS) < uint64(windowOf(e))
}

func keyOf(seed work.Seed, e *event.Event) uint64 {
	return xxh3.HashStringSeed(e.Dedupe.Key, seed.Source(e.Source))
}

func windowOf(e *event.Event) int64 { return min(e.Dedupe.WindowMS, maxWindowMS) }
