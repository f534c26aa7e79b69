// Package summary writes a turn as plain text, for a model that pays per token.
//
// A conversation becomes a transcript of who said what. A digest, or a group of
// alerts, becomes one line for each kind of event, the most notable first.
//
// Whatever a sender wrote stands between « and » and has no line break, so no event
// can pose as another line. A summary depends only on what is stored with its turn,
// and not on the clock or the settings, so every attempt has the same one.
package summary

import "github.com/tinyhumansai/tinyeventqueues/pipeline/event"

// The limits of a summary, in bytes as a JSON string.
const (
	// MaxDigestBytes is for a digest or a group of alerts, unless one person's message is longer.
	MaxDigestBytes = 6 << 10
	// MaxBytes is for a transcript. It holds the largest event with every byte escaped.
	MaxBytes = 3 << 20
)

// A Judgement is what the pipeline decided about an event.
type Judgement struct {
	Score int
	Rules []event.Rule
}

// Of returns the summary of a turn, given a judgement for each of its events.
//
// It also returns how many of the events the summary has room for, which is at least
// one. The summary only counts the rest, so they should go in a further turn. A turn
// that is cut to that many events has room for them all.
func Of(turn *event.Turn, judgements []Judgement) (text string, shown int) {
	switch {
	case len(turn.Events) == 0:
		return "", 0
	case isConversation(turn):
		return transcript(turn, judgements)
	}
	return byKind(turn, judgements, MaxBytes-frameBytes)
}

// isConversation reports whether a turn is to be read event by event: it is one event,
// or a thread in which a person speaks.
func isConversation(turn *event.Turn) bool {
	if turn.Lane == event.LaneDigest {
		return false
	}
	first, spoken := &turn.Events[0], false
	for i := range turn.Events {
		e := &turn.Events[i]
		if e.Source != first.Source || e.Conversation != first.Conversation {
			return false
		}
		spoken = spoken || isChat(e) || isFromPerson(e)
	}
	return spoken || len(turn.Events) == 1
}
