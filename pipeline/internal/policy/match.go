package policy

import (
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// Matches reports whether a source has the name given, or the prefix of "prefix*".
func Matches(pattern, source string) bool {
	if prefix, ok := strings.CutSuffix(pattern, "*"); ok {
		return strings.HasPrefix(source, prefix)
	}
	return pattern == source
}

// Senders is a list of senders, each on one source or on all.
type Senders map[sender]bool

type sender struct{ source, id string }

// newSenders reads entries of the forms "<id>" and "<source>/<id>".
func newSenders(entries []string) Senders {
	senders := Senders{}
	for _, entry := range entries {
		senders[sender{id: entry}] = true
		if source, id, ok := strings.Cut(entry, "/"); ok && source != "" {
			senders[sender{source, id}] = true
		}
	}
	return senders
}

// Has reports whether the sender of e is listed.
func (s Senders) Has(e *event.Event) bool {
	return len(s) > 0 && (s[sender{id: e.Sender.ID}] || s[sender{e.Source, e.Sender.ID}])
}

// IsChat reports whether e is something said, rather than a trigger or a
// notification.
func IsChat(e *event.Event) bool {
	return e.Kind != event.KindTrigger && e.Kind != event.KindNotification
}

// IsPerson reports whether e is something that a person said.
func IsPerson(e *event.Event) bool { return IsChat(e) && !e.Sender.Bot && !e.Sender.Self }

// IsAddressed reports whether e names the agent.
func IsAddressed(e *event.Event) bool { return e.Addressed || e.Kind == event.KindMention }
