package cli

import (
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const invalidEnvelope = "invalid_envelope: an id or key is empty, or over 512 bytes"

// A tally counts the results of Ingest.
type tally map[event.Disposition]int

func (t tally) add(results []event.IngestResult) {
	for _, r := range results {
		t[r.Disposition]++
	}
}

func (t tally) total() int { return t[event.Accepted] + t[event.Duplicate] + t[event.Dropped] }

func (t tally) String() string {
	return fmt.Sprintf("%s: %s accepted, %s, %s invalid", show.Count(t.total(), "event"),
		show.Number(t[event.Accepted]), show.Count(t[event.Duplicate], "duplicate"), show.Number(t[event.Dropped]))
}
