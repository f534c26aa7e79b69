package gate_test

import (
	"fmt"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/gate"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

func TestTheFirstRuleThatMatchesDrops(t *testing.T) {
	closed := st.Policy(t, func(c *config.Config) {
		g := &c.Pipeline.Gate
		g.DenySenders, g.AllowSenders, g.DirectMessages, g.Groups = []string{"eve", "mal"}, []string{"ana", "eve"}, false, false
	})
	for e, want := range map[*event.Event]event.Reason{
		st.Message("", st.From("eve"), st.Self):    event.ReasonSelfEcho,
		st.Message("", st.From("eve")):             event.ReasonSenderDenied,
		st.Message("", st.From("mal")):             event.ReasonSenderDenied,
		st.Message("", st.From("bo"), st.Direct):   event.ReasonSenderNotAllowed,
		st.Message("", st.Direct):                  event.ReasonDirectDisabled,
		st.Message("", st.Bot):                     event.ReasonGroupsDisabled,
		st.Message("", st.Kind(event.KindTrigger)): event.ReasonGroupsDisabled,
	} {
		st.Equal(t, fmt.Sprint(*e), gate.DropUnwanted(st.Facts(closed, e, 0)), decide.Drop(want))
		if !e.Sender.Self {
			st.Equal(t, "with the shipped policy", gate.DropUnwanted(st.Facts(st.Policy(t), e, 0)), decide.Pass)
		}
	}
}

func TestWhatIsNotMeantForTheAgentIsContext(t *testing.T) {
	on, off := st.Policy(t), st.Policy(t, func(c *config.Config) { c.Attention.Bursts.Enabled = false })
	for name, c := range map[string]struct {
		p       *policy.Policy
		e       *event.Event
		inBurst bool
		want    decide.Decision
		rules   work.Rules
	}{
		"small talk":               {on, st.Message(""), false, decide.Context(), 0},
		"a direct message":         {on, st.Message("", st.Direct), false, decide.Pass, 0},
		"a trigger":                {on, st.Message("", st.Kind(event.KindTrigger)), false, decide.Pass, 0},
		"a mention in a burst":     {on, st.Message("", st.Kind(event.KindMention)), true, decide.Pass, 0},
		"the rest of a burst":      {on, st.Message(""), true, decide.Pass, work.Burst},
		"a reaction in a burst":    {on, st.Message("", st.Kind(event.KindReaction)), true, decide.Context(), 0},
		"with bursts switched off": {off, st.Message(""), true, decide.Context(), 0},
	} {
		f := st.Facts(c.p, c.e, 0)
		f.InBurst = c.inBurst
		st.Equal(t, name, decide.First([]decide.Decider{gate.HearAddressed, gate.HearBurst, gate.KeepUnheard}, f), c.want)
		st.Equal(t, name, f.History.Rules, c.rules)
	}
}
