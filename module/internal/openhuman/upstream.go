package openhuman

import (
	"crypto/sha256"
	"encoding/base32"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// This file has the forms in which upstream's module stores things.

// Upstream's other collections hold pacing state and context, which are not imported.
const (
	outcomesCollection   = "teq.outcomes"
	tombstonesCollection = "teq.tombstones"
	buffersCollection    = "teq.coalesce"
	stagedCollection     = "teq.staged"
	digestCollection     = "teq.digest"
	threadsCollection    = "teq.threads"
	redrivenCollection   = "teq.redriven"
)

// An outcome is a document of outcomesCollection. A tombstone has only ExpiresMS.
type outcome struct {
	Source      string            `json:"source"`
	EventID     string            `json:"event_id"`
	Disposition event.Disposition `json:"disposition"`
	Reason      event.Reason      `json:"reason"`
	TurnID      string            `json:"turn_id"`
	AtMS        uint64            `json:"at_ms"`
	ExpiresMS   uint64            `json:"expires_ms"`
}

func (o outcome) converted() event.Outcome {
	lane, _, _ := strings.Cut(strings.TrimPrefix(o.TurnID, "turn/"), "/")
	return event.Outcome{
		Event:       event.Ref{Source: o.Source, ID: o.EventID},
		Disposition: o.Disposition, Reason: o.Reason, AtMS: o.AtMS, TurnID: o.TurnID, Lane: event.Lane(lane),
	}
}

// A batch is events that wait together: a debounce buffer, a staged turn, the
// digest, or a message of ingress or of a lane. Each has some of these fields.
type batch struct {
	Event     *event.Event  `json:"event"` // in ingress, in place of Events
	Events    []event.Event `json:"events"`
	Context   []event.Event `json:"context"`
	Absorbed  []absorbed    `json:"absorbed"`
	TurnID    string        `json:"turn_id"`
	Lane      event.Lane    `json:"lane"`
	FirstMS   uint64        `json:"first_ms"`
	ArrivalMS uint64        `json:"arrival_ms"`
}

// absorbed names an edit that has been applied to its target. A buffer puts the
// name under "event".
type absorbed struct {
	event.Ref
	Event *event.Ref `json:"event"`
}

// contents returns the batch as work at a place. Dead is nil unless it was given up on.
func (b batch) contents(place event.Place, dead *event.DeadItem) event.Import {
	work := event.Work{Place: place, Events: b.Events, Lane: b.Lane, TurnID: b.TurnID, Context: b.Context, Dead: dead}
	if b.Event != nil {
		work.Place, work.Events = event.PlaceIngress, []event.Event{*b.Event}
	}
	contents := event.Import{Work: []event.Work{work}}
	for _, edit := range b.Absorbed {
		if edit.Event != nil {
			edit.Ref = *edit.Event
		}
		contents.Outcomes = append(contents.Outcomes, event.Outcome{Event: edit.Ref})
	}
	return contents
}

// A thread is a document of threadsCollection.
type thread struct {
	Queued     []batch  `json:"queued"`     // copies of the thread's messages on the lanes
	Superseded []string `json:"superseded"` // turns whose events went into a later one
}

// A parked message is one of the dead queue, to which upstream copies what it gives up on.
type parked struct {
	Reason  string `json:"reason"`
	Attempt uint32 `json:"attempt"`
	Payload batch  `json:"payload"`
}

const maxKeyBytes = 512

var (
	keyEscaper   = strings.NewReplacer("%", "%25", "/", "%2F", "\x00", "%00")
	keyUnescaper = strings.NewReplacer("%25", "%", "%2F", "/", "%00", "\x00", "%7E", "~")
)

// documentKey returns the id under which upstream stores a document.
func documentKey(parts ...string) string {
	escaped := make([]string, len(parts))
	for i, part := range parts {
		escaped[i] = keyEscaper.Replace(part)
	}
	key := strings.Join(escaped, "/")
	if rest, ok := strings.CutPrefix(key, "~"); ok {
		key = "%7E" + rest
	}
	if len(key) <= maxKeyBytes {
		return key
	}
	sum := sha256.Sum256([]byte(key))
	return "~" + strings.ToLower(base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString(sum[:]))
}

// eventOfKey reverses the key of an event. It fails for a turn's, and for one that is hashed.
func eventOfKey(key string) (event.Ref, bool) {
	source, id, ok := strings.Cut(key, "/")
	return event.Ref{Source: keyUnescaper.Replace(source), ID: keyUnescaper.Replace(id)}, ok && source != "turn"
}
