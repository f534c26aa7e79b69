package gate_test

import (
	"fmt"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/gate"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

func screen(g *gate.Gate, p *policy.Policy, e *event.Event, now int64) event.Reason {
	drop, _ := g.Screen(p, e, st.Seed.Names(e), now)
	return drop
}

func restart(t *testing.T, g *gate.Gate) *gate.Gate {
	loaded := gate.New()
	st.Restart(t, st.Tables(g.Tables()), st.Tables(loaded.Tables()))
	return loaded
}

func self(e *event.Event)      { e.Sender.Self = true }
func elsewhere(e *event.Event) { e.Conversation = "elsewhere" }

func TestTheFirstRuleThatMatchesDrops(t *testing.T) {
	closed := st.Policy(t, func(c *config.Config) {
		g := &c.Pipeline.Gate
		g.DenySenders, g.AllowSenders, g.DirectMessages, g.Groups = []string{"eve", "mal"}, []string{"ana", "eve"}, false, false
	})
	for e, want := range map[*event.Event]event.Reason{
		st.Message("", st.From("eve"), self):       event.ReasonSelfEcho,
		st.Message("", st.From("eve")):             event.ReasonSenderDenied,
		st.Message("", st.From("mal")):             event.ReasonSenderDenied,
		st.Message("", st.From("bo"), st.Direct):   event.ReasonSenderNotAllowed,
		st.Message("", st.Direct):                  event.ReasonDirectDisabled,
		st.Message("", st.Bot):                     event.ReasonGroupsDisabled,
		st.Message("", st.Kind(event.KindTrigger)): event.ReasonGroupsDisabled,
	} {
		st.Equal(t, fmt.Sprint(*e), screen(gate.New(), closed, e, 0), want)
		if !e.Sender.Self {
			st.Equal(t, "with the shipped policy", screen(gate.New(), st.Policy(t), e, 0), "")
		}
	}
}

func TestABotHasAFixedWindowInEachConversation(t *testing.T) {
	p := st.Policy(t, func(c *config.Config) { c.Pipeline.Gate.BotLoop = config.BotLoop{MaxEvents: 2, WindowMS: 100} })
	g, bot := gate.New(), st.Message("", st.Bot)
	screen(g, p, bot, 10)
	st.Equal(t, "the second", screen(g, p, bot, 90), "")
	g = restart(t, g)
	st.Equal(t, "the third", screen(g, p, bot, 109), event.ReasonBotLoop)
	for _, e := range []*event.Event{
		st.Message(""), st.Message("", st.Bot, st.From("other")), st.Message("", st.Bot, elsewhere),
		st.Message("", st.Bot, st.Kind(event.KindNotification)),
	} {
		st.Equal(t, fmt.Sprint(*e), screen(g, p, e, 109), "")
	}
	st.Equal(t, "the next window", screen(g, p, bot, 110), "")
}

func TestBotsHaveAFewTurnsUntilAPersonSpeaks(t *testing.T) {
	p := st.Policy(t, func(c *config.Config) { c.Attention.BotTurns = config.BotTurns{Max: 2, ResetMS: 100} })
	n := st.Seed.Names(st.Message(""))
	cut := func() *gate.Gate {
		g := gate.New()
		st.Equal(t, "three turns", []bool{g.BotTurn(p, n, 0), g.BotTurn(p, n, 0), g.BotTurn(p, n, 0)}, []bool{true, true, false})
		return restart(t, g)
	}
	for e, want := range map[*event.Event]bool{
		st.Message(""):                             true,
		st.Message("", elsewhere):                  false,
		st.Message("", st.Bot):                     false,
		st.Message("", self):                       false,
		st.Message("", st.Kind(event.KindEdit)):    false,
		st.Message("", st.Kind(event.KindTrigger)): false,
	} {
		g := cut()
		screen(g, p, e, 1)
		st.Equal(t, fmt.Sprint("a turn after ", *e), g.BotTurn(p, n, 2), want)
	}
	g := cut()
	st.Equal(t, "a slow loop, and then a pause", []bool{g.BotTurn(p, n, 99), g.BotTurn(p, n, 198), g.BotTurn(p, n, 298)}, []bool{false, false, true})
	st.Equal(t, "with no limit", cut().BotTurn(st.Policy(t, func(c *config.Config) { c.Attention.BotTurns.Max = 0 }), n, 0), true)
}

func TestAnEventTakesATokenFromEveryBucketThatHasOne(t *testing.T) {
	limit := func(capacity uint32) *config.RateLimit {
		return &config.RateLimit{Capacity: capacity, RefillPerMinute: 1}
	}
	p := st.Policy(t, func(c *config.Config) {
		c.Pipeline.Gate.RateLimits = config.RateLimits{PerSender: limit(1), PerConversation: limit(2), PerSource: limit(4)}
	})
	g := gate.New()
	for _, step := range []struct {
		why     string
		e       *event.Event
		now     int64
		limited bool
	}{
		{"all are full", st.Message(""), 0, false},
		{"the sender's is empty", st.Message(""), 0, true},
		{"that emptied the conversation's", st.Message("", st.From("bo")), 0, true},
		{"another conversation", st.Message("", st.From("cy"), elsewhere), 0, false},
		{"the source's is empty", st.Message("", st.From("di"), elsewhere), 0, true},
		{"another source", st.Message("", func(e *event.Event) { e.Source = "web" }), 0, false},
		{"not yet refilled", st.Message(""), st.Minute - 1, true},
		{"refilled", st.Message(""), st.Minute, false},
	} {
		n := st.Seed.Names(step.e)
		st.Equal(t, step.why, []bool{g.Exhausted(p, n, step.now), g.Limited(p, n, step.now)}, []bool{step.limited, step.limited})
	}
	g, n := restart(t, g), st.Seed.Names(st.Message(""))
	st.Equal(t, "after a restart", g.Limited(p, n, st.Minute), true)
	st.Equal(t, "with no limits", g.Limited(st.Policy(t, func(c *config.Config) { c.Pipeline.Gate.RateLimits = config.RateLimits{} }), n, st.Minute), false)
}

func TestTheReserveIsSmallAndRefillsSlowly(t *testing.T) {
	p := st.Policy(t, func(c *config.Config) { c.Attention.Reserve = config.Reserve{Capacity: 1, RefillPerHour: 2} })
	g := gate.New()
	st.Equal(t, "two names", []bool{g.Reserve(p, 1, 0), g.Reserve(p, 2, 0)}, []bool{true, true})
	g = restart(t, g)
	st.Equal(t, "around the refill", []bool{g.Reserve(p, 1, 30*st.Minute-1), g.Reserve(p, 1, 30*st.Minute)}, []bool{false, true})
}

func TestFollowUpsAreHeardOnlyIfEnabled(t *testing.T) {
	for _, enabled := range []bool{true, false} {
		p, g := st.Policy(t, func(c *config.Config) { c.Attention.FollowUps.Enabled = enabled }), gate.New()
		screen(g, p, st.Message("is the cache up?", st.Kind(event.KindMention)), 0)
		screen(g, p, st.Message("ana: which one?", st.From("agent"), self), 1000)
		g = restart(t, g)
		heard := func(e *event.Event, now int64) bool {
			_, followUp := g.Screen(p, e, st.Seed.Names(e), now)
			return followUp
		}
		answer := st.Message("the big one")
		st.Equal(t, "elsewhere, at once, and much later",
			[]bool{heard(st.Message("the big one", elsewhere), 2000), heard(answer, 2000), heard(answer, st.Hour)}, []bool{false, enabled, false})
	}
}

func TestIsInterrupt(t *testing.T) {
	p := st.Policy(t)
	for want, texts := range map[[2]bool][]string{ // said to the agent, and said to the room
		{true, true}:   {"/stop", "  /STOP\n", "/cancel that", "/stop!"},
		{true, false}:  {"/stop@agent", "@agent /stop", "<@U1>  /cancel", "agent: /stop", "agent, /stop"},
		{false, false}: {"", "/sto", "/stopwatch", "stop", "never /stop", "@agent do not /stop", "/stöp"},
	} {
		for _, text := range texts {
			st.Equal(t, text, [2]bool{gate.IsInterrupt(p, st.Message(text, st.Direct)), gate.IsInterrupt(p, st.Message(text))}, want)
		}
	}
	for _, change := range []func(*event.Event){st.Bot, self, st.Kind("edit"), st.Kind("delete"), st.Kind("reaction"), st.Kind("trigger")} {
		e := st.Message("/stop", st.Direct, change)
		st.Equal(t, fmt.Sprint(*e), gate.IsInterrupt(p, e), false)
	}
}

func TestFormat(t *testing.T) {
	p := st.Policy(t, func(c *config.Config) { c.Attention.BotTurns.ResetMS = 100 })
	g := gate.New()
	g.BotTurn(p, work.Names{Conversation: 9}, 1)
	st.Format(t, st.Rows(t, st.Tables(g.Tables())...), "06 0309c3 65 01 65")
}

func FuzzRows(f *testing.F) {
	p := st.Policy(f, func(c *config.Config) { c.Attention.FollowUps.Enabled = true })
	e := st.Message("hello", st.Bot, st.Kind(event.KindMention))
	use := func(g *gate.Gate, n work.Names) bool {
		g.Screen(p, e, n, 5)
		return g.BotTurn(p, n, 5) && g.Reserve(p, n.Source, 5) && !g.Limited(p, n, 5)
	}
	seed := gate.New()
	use(seed, st.Seed.Names(e))
	f.Add(st.Rows(f, st.Tables(seed.Tables())...))
	f.Fuzz(func(t *testing.T, plain []byte) {
		if g := gate.New(); st.LoadRows(t, plain, st.Tables(g.Tables())...) {
			use(g, st.Seed.Names(e))
			restart(t, g) // what it saves can be loaded again
		}
	})
}
