package gate

import (
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
)

// IsInterrupt reports whether a person's message starts with an interrupt
// command. If it is meant for the agent, the agent's name may come before the
// command ("@agent /stop") or be joined to it ("/stop@agent").
func IsInterrupt(p *policy.Policy, e *event.Event) bool {
	if !policy.IsPerson(e) || e.Kind == event.KindEdit || e.Kind == event.KindDelete || e.Kind == event.KindReaction {
		return false
	}
	named := e.Direct || policy.IsAddressed(e)
	starts := func(text string) bool {
		return slices.ContainsFunc(p.Attention.Interrupts.Commands, func(command string) bool {
			if len(text) < len(command) || !strings.EqualFold(text[:len(command)], command) {
				return false
			}
			rest := text[len(command):]
			return rest == "" || strings.ContainsAny(rest[:1], " \t\r\n.!") || named && rest[0] == '@'
		})
	}
	text := strings.TrimSpace(e.Text)
	if starts(text) {
		return true
	}
	name, rest, _ := strings.Cut(text, " ")
	isName := strings.HasPrefix(name, "@") || strings.HasPrefix(name, "<@") ||
		strings.HasSuffix(name, ":") || strings.HasSuffix(name, ",")
	return named && isName && starts(strings.TrimSpace(rest))
}
