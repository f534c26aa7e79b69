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

type sender struct {
	anywhere   bool
	source, id string
}

// newSenders reads entries of the forms "<id>" and "<source>/<id>".
func newSenders(entries []string) Senders {
	senders := Senders{}
	for _, entry := range entries {
		if source, id, ok := strings.Cut(entry, "/"); ok {
			senders[sender{source: source, id: id}] = true
		} else {
			senders[sender{anywhere: true, id: entry}] = true
		}
	}
	return senders
}

// Has reports whether the sender of e is listed.
func (s Senders) Has(e *event.Event) bool {
	return len(s) > 0 && (s[sender{anywhere: true, id: e.Sender.ID}] || s[sender{source: e.Source, id: e.Sender.ID}])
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
