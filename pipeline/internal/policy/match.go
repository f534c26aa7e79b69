package policy

import (
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// MatchesSource reports whether a source has the name given, or the prefix of "prefix*".
func MatchesSource(given, source string) bool {
	if prefix, ok := strings.CutSuffix(given, "*"); ok {
		return strings.HasPrefix(source, prefix)
	}
	return given == source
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
