package followup_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/followup"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
)

func TestAForgottenPartnerIsNotHeard(t *testing.T) {
	p, follower := st.Policy(t, func(c *config.Config) { c.Attention.FollowUps.Enabled = true }), followup.New()
	for _, name := range []string{"ana", "bob"} {
		follower.Hear(st.Facts(p, st.Message("is the cache up?", st.From(name), st.Kind(event.KindMention)), 0))
	}
	heard := func(name string) bool {
		f := st.Facts(p, st.Message("the big one", st.From(name)), 1000)
		follower.Hear(f)
		return f.Heard
	}
	conversation := st.Facts(p, st.Message(""), 0).Names.Conversation
	follower.ForgetSender(p, conversation, "bob", 0)
	st.Equal(t, "ana and bob", []bool{heard("ana"), heard("bob")}, []bool{true, false})
	follower.ForgetConversation(conversation)
	follower.ForgetSender(p, conversation, "bob", 0)
	st.Equal(t, "ana in a forgotten conversation", heard("ana"), false)
}
