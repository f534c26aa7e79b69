package botloop_test

import (
	"fmt"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/botloop"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

func fast(g *botloop.Guard, p *policy.Policy, e *event.Event, now int64) event.Reason {
	return g.DropFast(st.Facts(p, e, now)).Reason
}

// turn reports whether a bot that is heard may have a turn.
func turn(g *botloop.Guard, p *policy.Policy, now int64) bool {
	f := st.Facts(p, st.Message("", st.Bot), now)
	f.Heard = true
	return g.DropSlow(f) != decide.Drop(event.ReasonBotLoop).By(event.RuleBotTurns)
}

func restart(t *testing.T, g *botloop.Guard) *botloop.Guard {
	loaded := botloop.New()
	st.Restart(t, st.Tables(g.Tables()), st.Tables(loaded.Tables()))
	return loaded
}

func TestABotHasAFixedWindowInEachConversation(t *testing.T) {
	p := st.Policy(t, func(c *config.Config) { c.Pipeline.Gate.BotLoop = config.BotLoop{MaxEvents: 2, WindowMS: 100} })
	g, bot := botloop.New(), st.Message("", st.Bot)
	fast(g, p, bot, 10)
	st.Equal(t, "the second", fast(g, p, bot, 90), "")
	g = restart(t, g)
	st.Equal(t, "the third", fast(g, p, bot, 109), event.ReasonBotLoop)
	for _, e := range []*event.Event{
		st.Message(""), st.Message("", st.Bot, st.From("other")), st.Message("", st.Bot, st.Elsewhere),
		st.Message("", st.Bot, st.Kind(event.KindNotification)),
	} {
		st.Equal(t, fmt.Sprint(*e), fast(g, p, e, 109), "")
	}
	st.Equal(t, "the next window", fast(g, p, bot, 110), "")
}

func TestBotsHaveAFewTurnsUntilAPersonSpeaks(t *testing.T) {
	p := st.Policy(t, func(c *config.Config) { c.Attention.BotTurns = config.BotTurns{Max: 2, ResetMS: 100} })
	cut := func() *botloop.Guard {
		g := botloop.New()
		st.Equal(t, "three turns", []bool{turn(g, p, 0), turn(g, p, 0), turn(g, p, 0)}, []bool{true, true, false})
		return restart(t, g)
	}
	for e, want := range map[*event.Event]bool{
		st.Message(""):                             true,
		st.Message("", st.Elsewhere):               false,
		st.Message("", st.Bot):                     false,
		st.Message("", st.Self):                    false,
		st.Message("", st.Kind(event.KindEdit)):    false,
		st.Message("", st.Kind(event.KindTrigger)): false,
	} {
		g := cut()
		g.DropSlow(st.Facts(p, e, 1))
		st.Equal(t, fmt.Sprint("a turn after ", *e), turn(g, p, 2), want)
	}
	g := cut()
	st.Equal(t, "a slow loop, and then a pause", []bool{turn(g, p, 99), turn(g, p, 198), turn(g, p, 298)}, []bool{false, false, true})
	st.Equal(t, "with no limit", turn(cut(), st.Policy(t, func(c *config.Config) { c.Attention.BotTurns.Max = 0 }), 0), true)
}

func TestABotsReportOfTroubleIsNeverDropped(t *testing.T) {
	const minute = 60_000
	g, p := botloop.New(), st.Policy(t)
	for range p.Attention.BotTurns.Max {
		turn(g, p, 0)
	}
	dropped := decide.Drop(event.ReasonBotLoop).By(event.RuleBotTurns)
	digested := decide.Digest(event.ReasonRateLimited).By(event.RuleBotReport)
	for _, step := range []struct {
		at   int64
		text string
		want decide.Decision
	}{
		{1 * minute, "the deploy failed", digested},
		{16 * minute, "CRITICAL: db is down", decide.Pass},
		{17 * minute, "web is down", digested},
		{30 * minute, "db has recovered", digested},
		{45 * minute, "thanks, and what do you think?", dropped},
	} {
		f := st.Facts(p, st.Message(step.text, st.Bot), step.at)
		f.Heard = true
		st.Equal(t, step.text, g.DropSlow(f), step.want)
	}
}

func TestFormat(t *testing.T) {
	p := st.Policy(t, func(c *config.Config) { c.Attention.BotTurns.ResetMS = 100 })
	g, f := botloop.New(), st.Facts(p, st.Message("", st.Bot), 0)
	f.Heard, f.Names, f.Clock = true, work.Names{Conversation: 9}, work.Clock{Now: 1}
	g.DropSlow(f)
	st.Format(t, st.Rows(t, st.Tables(g.Tables())...), fmt.Sprintf("0f 0109c3 65 01 65 cf%016x", xxh3.HashString("1")))
}

func FuzzRows(f *testing.F) {
	p := st.Policy(f)
	use := func(g *botloop.Guard) {
		fast(g, p, st.Message("", st.Bot), 5)
		turn(g, p, 5)
	}
	seed := botloop.New()
	use(seed)
	f.Add(st.Rows(f, st.Tables(seed.Tables())...))
	f.Fuzz(func(t *testing.T, plain []byte) {
		if g := botloop.New(); st.LoadRows(t, plain, st.Tables(g.Tables())...) {
			use(g)
			restart(t, g) // what it saves can be loaded again
		}
	})
}
