package followup

import (
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// ForgetConversation removes all that is known of a conversation.
func (r *Follower) ForgetConversation(conversation uint64) { r.talks.Delete(conversation) }

// ForgetSender removes a person from a conversation. The others' talks with the agent go on.
func (r *Follower) ForgetSender(p *policy.Policy, conversation uint64, senderID string, now int64) {
	talk := r.talks.Get(conversation, now)
	if talk == nil {
		return
	}
	id := hashOf(senderID)
	if i := slices.IndexFunc(talk.people, func(known person) bool { return known.id == id }); i >= 0 {
		talk.people = slices.Delete(talk.people, i, i+1)
		r.talks.Put(conversation, *talk, talk.Expires(work.Wait(p.Attention.FollowUps.WindowMS)))
	}
}
