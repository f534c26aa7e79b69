package summary

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// textOf returns what an event says, without credentials. An event with no text is
// shown by its payload.
func textOf(e *event.Event) string {
	clean := *e
	if len(e.Raw) > 0 {
		clean.Text, clean.Raw = redact.Message(clean.Text, clean.Raw)
	}
	if clean.Text == "" && !isChat(e) {
		clean.Text = string(clean.Raw)
	}
	// What a person tells the agent is theirs to tell, even if it reads like a password.
	if isChat(e) && isFromPerson(e) && (e.Addressed || e.Direct) {
		return clean.Text
	}
	return redact.Text(clean.Text)
}

// senderOf returns the name of an event's sender, or "" if that is just its source.
func senderOf(e *event.Event) string {
	name := cmp.Or(e.Sender.Display, e.Sender.ID)
	if name == e.Source || name == event.UnknownSender {
		return ""
	}
	// Anyone can write from any name, so a mail is known by its address too.
	if strings.Contains(e.Sender.ID, "@") && !strings.Contains(name, e.Sender.ID) {
		return name + " <" + e.Sender.ID + ">"
	}
	return name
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
