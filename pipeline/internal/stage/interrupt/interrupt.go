// Package interrupt recognises commands such as "/stop", which overtake the turn
// that the agent is working on.
package interrupt

import (
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// Hear returns the decider that marks an interrupt. A command that is said to
// nobody counts only if hasWork reports something in its conversation to stop.
func Hear(hasWork func(work.Names) bool) decide.Decider {
	return func(f *decide.Facts) decide.Decision {
		if isCommand(f.Policy, f.Event) && (f.Heard || hasWork(f.Names)) {
			f.Heard = true
			f.History.Rules = f.History.Rules&^work.FollowUp | work.Interrupt
		}
		return decide.Pass
	}
}

// Route sends a batch with an interrupt to the interactive lane, however full that is.
func Route(f *decide.Facts) decide.Decision {
	if f.Batch.Rules.Has(work.Interrupt) {
		return decide.Lane(work.Interactive)
	}
	return decide.Pass
}

// isCommand reports whether a person's message starts with an interrupt
// command. If it is meant for the agent, the agent's name may come before the
// command ("@agent /stop") or be joined to it ("/stop@agent").
func isCommand(p *policy.Policy, e *event.Event) bool {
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
