package openhuman

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	// SummarySource is the source of the event that carries a summary. OpenHuman cannot
	// pin a name without a colon, so it never takes that event for an agent's own.
	SummarySource = "tinyeventqueues"
	// promptBytes is how much of a turn OpenHuman shows its model.
	promptBytes = 8 << 10
)

// WithSummaryFirst returns a turn of several OpenHuman triggers with its summary as one
// more event, before the others. It returns any other turn unchanged.
//
// OpenHuman never reads a turn's summary, and shows its model only the start of the list
// of events, which may be a few payloads out of 200. The triggers all stay, because
// OpenHuman finds by them what it has handled itself, and what to report as dead.
func WithSummaryFirst(turn event.Turn) event.Turn {
	// One trigger is judged by its payload, and may have a class that OpenHuman has cached.
	// A pinned turn goes to its agent whole, so a summary would only cost it a triage.
	if len(turn.Events) < 2 || !slices.ContainsFunc(turn.Events, isTrigger) || slices.ContainsFunc(turn.Events, isPinned) {
		return turn
	}
	text := turn.Summary
	if len(text) > promptBytes {
		text = strings.ToValidUTF8(text[:promptBytes], "")
	}
	id := fnv.New64a()
	id.Write([]byte(turn.ID))
	// With no raw, OpenHuman shows the event's text.
	summary := event.Event{
		ID: fmt.Sprintf("summary-%x", id.Sum64()), Source: SummarySource, Conversation: SummarySource,
		Sender: event.Sender{ID: SummarySource}, Kind: event.KindNotification,
		Text: text, ReceivedAtMS: turn.Events[0].ReceivedAtMS,
	}
	turn.Events = slices.Concat([]event.Event{summary}, turn.Events)
	return turn
}

// isTrigger recognises the envelope in which OpenHuman sends a trigger. Its source alone
// would not do, since other hosts use the same names.
func isTrigger(e event.Event) bool {
	family, _, _ := strings.Cut(e.Source, ":")
	return (family == "composio" || family == "webhook") && envelopeKind(e) == family
}

func isPinned(e event.Event) bool { return envelopeKind(e) == "external" }

// envelopeKind returns the kind of the envelope that OpenHuman sends as raw, or "" if raw is something else.
func envelopeKind(e event.Event) string {
	if !gjson.GetBytes(e.Raw, "received_at_ms").Exists() {
		return ""
	}
	return gjson.GetBytes(e.Raw, "kind").Str
}
