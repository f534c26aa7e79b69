// Package summary writes a turn as plain text, for a model that pays per token.
//
// A conversation becomes a transcript of who said what. A digest, or a group of
// alerts, becomes one line for each kind of event, the most notable first.
//
// Whatever a sender wrote stands between « and » and has no line break, so no event
// can pose as another line. A summary depends only on what is stored with its turn,
// and not on the clock or the settings, so every attempt has the same one.
package summary

import (
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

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

func isChat(e *event.Event) bool {
	return e.Kind != event.KindTrigger && e.Kind != event.KindNotification
}

// isFromPerson reports whether an event is a person's chat message or mail.
func isFromPerson(e *event.Event) bool {
	return !e.Sender.Bot && (isChat(e) || strings.Contains(e.Sender.ID, "@"))
}

// news lists the rules that say something which an event's own text does not.
var news = []event.Rule{
	event.RuleEscalated, event.RuleJump, event.RuleReturned, event.RuleRecovered, event.RuleReminder,
	event.RuleFlapping, event.RuleStillFlapping, event.RuleStillFiring, event.RuleSilenced, event.RuleInhibited,
}

// tagsOf returns what is known of an event besides its text, such as
// " [critical, returned]", or "".
func tagsOf(e *event.Event, rules []event.Rule) string {
	var tags []string
	if e.Alert != nil && e.Alert.Status == event.AlertResolved {
		tags = append(tags, string(event.AlertResolved))
	} else if e.Severity != "" {
		tags = append(tags, label(string(e.Severity)))
	}
	switch e.Kind {
	case event.KindEdit, event.KindDelete, event.KindReaction:
		tags = append(tags, string(e.Kind))
	default:
	}
	for _, rule := range news {
		if slices.Contains(rules, rule) {
			tags = append(tags, strings.ReplaceAll(string(rule), "_", " "))
		}
	}
	if len(e.Media) > 0 {
		tags = append(tags, attachments(e.Media))
	}
	if tags == nil {
		return ""
	}
	return " [" + strings.Join(tags, ", ") + "]"
}

// attachments says what is attached. It leaves out the addresses, which are long and
// may grant access.
func attachments(media []event.Media) string {
	kind := media[0].Kind
	if kind == "" || slices.ContainsFunc(media, func(m event.Media) bool { return m.Kind != kind }) {
		kind = "file"
	}
	return count(len(media), label(kind)) + " attached"
}
