package followup_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/followup"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

func TestFollowUpsAreHeardOnlyIfEnabled(t *testing.T) {
	for _, enabled := range []bool{true, false} {
		p, before := st.Policy(t, func(c *config.Config) { c.Attention.FollowUps.Enabled = enabled }), followup.New()
		before.Hear(st.Facts(p, st.Message("is the cache up?", st.Kind(event.KindMention)), 0))
		before.ObserveAgent(st.Facts(p, st.Message("ana: which one?", st.From("agent"), st.Self), 1000))
		follower := followup.New()
		st.Restart(t, st.Tables(before.Table()), st.Tables(follower.Table()))
		heard := func(e *event.Event, now int64) bool {
			f := st.Facts(p, e, now)
			follower.Hear(f)
			return f.Heard && f.History.Rules.Has(work.FollowUp)
		}
		answer := st.Message("the big one")
		st.Equal(t, "elsewhere, at once, and much later",
			[]bool{heard(st.Message("the big one", st.Elsewhere), 2000), heard(answer, 2000), heard(answer, st.Hour)}, []bool{false, enabled, false})
	}
}
