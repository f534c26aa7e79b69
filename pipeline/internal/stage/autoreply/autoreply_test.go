package autoreply_test

import (
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/autoreply"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
)

const notice = "I am away from my desk until Monday."

func TestOnlyWhatAMachineRepeatsIsCutOff(t *testing.T) {
	p := st.Policy(t)
	fixed := func(text string) func(int) string { return func(int) string { return text } }
	for name, c := range map[string]struct {
		text         func(round int) string
		kind         event.Kind
		periodMS     int64
		afterAgent   bool
		heardOfForty int
	}{
		"a notice, fast":                    {fixed(notice), event.KindMessage, 6_000, false, 10},
		"a notice right after the agent":    {fixed(notice), event.KindMessage, st.Minute, true, 10},
		"a sentence at a person's pace":     {fixed("continue with the next one"), event.KindMessage, st.Minute, false, 40},
		"a short answer, fast":              {fixed("yes"), event.KindMessage, 2_000, true, 40},
		"an alert, which has its own rules": {fixed(notice), event.KindTrigger, 1_000, false, 40},
		"a mail loop":                       {func(round int) string { return strings.Repeat("Auto: Re: ", round+1) + "Parcel" }, event.KindTrigger, 10 * st.Minute, false, 10},
		"replies that differ":               {func(round int) string { return "Re: parcel" + strings.Repeat("!", round) }, event.KindTrigger, 1_000, false, 40},
	} {
		g, heard := autoreply.New(), 0
		for round := range 40 {
			now := int64(round) * c.periodMS
			if c.afterAgent {
				g.ObserveAgent(st.Facts(p, st.Message("hello?", st.From("agent"), st.Self), now-1000))
			}
			if g.DigestRepeats(st.Facts(p, st.Message(c.text(round), st.Kind(c.kind)), now)) == decide.Pass {
				heard++
			}
			if round == 5 {
				before := g
				g = autoreply.New()
				st.Restart(t, st.Tables(before.Tables()), st.Tables(g.Tables()))
			}
		}
		st.Equal(t, name, heard, c.heardOfForty)
		st.Equal(t, "something new after "+name, g.DigestRepeats(st.Facts(p, st.Message("I am back, what did I miss?"), 40*c.periodMS)), decide.Pass)
	}
}
