package interrupt_test

import (
	"fmt"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/interrupt"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// interrupts reports whether an event is marked as an interrupt, given work to stop or none.
func interrupts(p *policy.Policy, e *event.Event, hasWork bool) bool {
	f := st.Facts(p, e, 0)
	f.Heard = e.Direct
	interrupt.Hear(func(work.Names) bool { return hasWork })(f)
	f.Batch.Rules = f.History.Rules
	return f.Heard && interrupt.Route(f) == decide.Lane(work.Interactive)
}

func TestIsInterrupt(t *testing.T) {
	p := st.Policy(t)
	for want, texts := range map[[2]bool][]string{ // said to the agent, and said to the room
		{true, true}:   {"/stop", "  /STOP\n", "/cancel that", "/stop!"},
		{true, false}:  {"/stop@agent", "@agent /stop", "<@U1>  /cancel", "agent: /stop", "agent, /stop"},
		{false, false}: {"", "/sto", "/stopwatch", "stop", "never /stop", "@agent do not /stop", "/stöp"},
	} {
		for _, text := range texts {
			st.Equal(t, text, [2]bool{interrupts(p, st.Message(text, st.Direct), true), interrupts(p, st.Message(text), true)}, want)
		}
	}
	for _, change := range []func(*event.Event){st.Bot, st.Self, st.Kind("edit"), st.Kind("delete"), st.Kind("reaction"), st.Kind("trigger")} {
		e := st.Message("/stop", st.Direct, change)
		st.Equal(t, fmt.Sprint(*e), interrupts(p, e, true), false)
	}
}

func TestACommandToNobodyNeedsSomethingToStop(t *testing.T) {
	p := st.Policy(t)
	st.Equal(t, "to the room, and to the agent",
		[]bool{interrupts(p, st.Message("/stop"), false), interrupts(p, st.Message("/stop", st.Direct), false)}, []bool{false, true})
}
