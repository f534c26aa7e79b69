// Package gate holds the rules that need nothing but the event and the settings:
// who may be heard at all, and what is meant for the agent.
package gate

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// DropUnwanted drops the agent's own events, and those of the senders and kinds
// of conversation that the owner has ruled out.
func DropUnwanted(f *decide.Facts) decide.Decision {
	switch p, e := f.Policy, f.Event; {
	case e.Sender.Self:
		return decide.Drop(event.ReasonSelfEcho)
	case p.Denied.Has(e):
		return decide.Drop(event.ReasonSenderDenied)
	case !p.Allowed.Empty() && !p.Allowed.Has(e):
		return decide.Drop(event.ReasonSenderNotAllowed)
	case e.Direct && !p.Gate.DirectMessages:
		return decide.Drop(event.ReasonDirectDisabled)
	case !e.Direct && !p.Gate.Groups:
		return decide.Drop(event.ReasonGroupsDisabled)
	}
	return decide.Pass
}

// HearAddressed hears what is plainly meant for the agent: a direct message, a
// mention, a trigger or a notification.
func HearAddressed(f *decide.Facts) decide.Decision {
	f.Heard = f.Heard || f.Event.Direct || policy.IsAddressed(f.Event) || !policy.IsChat(f.Event)
	return decide.Pass
}

// HearBurst hears a message that continues what its sender has just said to the agent.
func HearBurst(f *decide.Facts) decide.Decision {
	said := f.Event.Kind == event.KindMessage || f.Event.Kind == event.KindReply
	if !f.Heard && f.InBurst && said && f.Policy.Attention.Bursts.Enabled {
		f.Heard = true
		f.History.Rules |= work.Burst
	}
	return decide.Pass
}

// KeepUnheard keeps what is not meant for the agent as context.
func KeepUnheard(f *decide.Facts) decide.Decision {
	if !f.Heard {
		return decide.Context()
	}
	return decide.Pass
}
