package funnel

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// A RecordCounter holds a replay of a journal against what the journal says really
// happened. The two differ wherever the real agent failed, or the settings have changed.
type RecordCounter map[recordKey]int

type recordKey struct{ recorded, replayed event.Disposition }

// A RecordCount is the number of events with one pair of dispositions.
type RecordCount struct {
	// Recorded is empty if the journal has no outcome: the event was still pending,
	// or its line is missing.
	Recorded event.Disposition `json:"recorded"`
	Replayed event.Disposition `json:"replayed"`
	Events   int               `json:"events"`
}

// Add counts an event.
func (c RecordCounter) Add(recorded, replayed event.Disposition) { c[recordKey{recorded, replayed}]++ }

// Counts returns the counts, in the order in which dispositions are shown.
func (c RecordCounter) Counts() []RecordCount {
	var counts []RecordCount
	for _, key := range slices.SortedFunc(maps.Keys(c), func(a, b recordKey) int {
		return cmp.Or(compareDispositions(a.recorded, b.recorded), compareDispositions(a.replayed, b.replayed))
	}) {
		counts = append(counts, RecordCount{key.recorded, key.replayed, c[key]})
	}
	return counts
}
