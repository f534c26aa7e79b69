package followup

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A Follower keeps a [Talk] for each group conversation.
type Follower struct{ talks *table.Map[Talk, *Talk] }

// New returns a follower that has seen nothing.
func New() *Follower { return &Follower{table.NewMap[Talk](2048)} }

// Table returns the table to save.
func (r *Follower) Table() table.Table { return r.talks }

// ObserveAgent notes whom the agent speaks to. It runs before the agent's own
// events are dropped.
func (r *Follower) ObserveAgent(f *decide.Facts) decide.Decision {
	if f.Event.Sender.Self {
		r.observe(f)
	}
	return decide.Pass
}

// Hear hears a message that does not name the agent, if its sender is talking with it.
func (r *Follower) Hear(f *decide.Facts) decide.Decision {
	if r.observe(f) && !f.Heard {
		f.Heard = true
		f.History.Rules |= work.FollowUp
	}
	return decide.Pass
}

// observe shows an event to its conversation's talk, and reports whether it is a follow-up.
func (r *Follower) observe(f *decide.Facts) bool {
	settings := f.Policy.Attention.FollowUps
	if !settings.Enabled || f.Event.Direct || !policy.IsChat(f.Event) {
		return false
	}
	var talk Talk
	if open := r.talks.Get(f.Names.Conversation, f.Clock.Now); open != nil {
		talk = *open
	}
	window := work.Wait(settings.WindowMS)
	heard := talk.Observe(f.Event, f.Clock.Now, window)
	r.talks.Put(f.Names.Conversation, talk, talk.Expires(window))
	return heard
}
