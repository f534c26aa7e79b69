package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/deadletter"
)

func TestNoTurnDiesInAnOutage(t *testing.T) {
	for _, c := range []struct {
		turns, threads    int
		outageMS, takesMS int64
	}{
		{1, 1, 20_000, 0}, {1, 1, 8 * hour, 0}, {1, 1, 8 * hour, 120_000}, {2, 2, 10 * minute, 0},
		{1000, 1, 20_000, 0}, {1000, 1, 8 * hour, 0}, {1000, 1, 10 * minute, 30_000},
		{1000, 1000, 10 * minute, 0}, {1000, 1000, 11 * minute, 0}, {1000, 1000, 12 * minute, 0}, {1000, 1000, 8 * hour, 0}, {1000, 10, 8 * hour, 30_000},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			p := newPlayer(t)
			start, back, lateCalls := p.wall, p.wall+c.outageMS, int64(0)
			p.host = func(turn event.Turn) (Reply, int64) {
				if p.wall >= back {
					return accepted, 0
				}
				p.want("the last attempt is sent", turn.Attempt >= 5, false)
				if p.wall > start+10*minute {
					lateCalls++
				}
				return failed, c.takesMS
			}
			p.alerts("t", c.turns, c.threads)
			p.play(c.outageMS - 1)
			p.want("the agent", p.state.Stats().Agent, &event.AgentStatus{State: event.AgentDown, SinceMS: uint64(start + c.takesMS), LastError: failed.Summary})
			p.play(max(minute, c.takesMS))

			p.want("outcomes", p.state.Stats().Outcomes, event.OutcomeCounts{Delivered: uint64(c.turns)})
			if lateCalls > c.outageMS/minute*13/10 {
				t.Errorf("%d calls after the first ten minutes", lateCalls)
			}
			calls, order := p.accepted()
			latest := map[string]string{}
			for _, call := range calls {
				p.want(call.first()+" keeps its thread's order", call.first() > latest[call.Turn.Conversation], true)
				latest[call.Turn.Conversation] = call.first()
			}
			if c.takesMS == 0 {
				p.want("oldest first, all at once", []any{slices.IsSorted(order), calls[len(calls)-1].start - calls[0].start}, "[true 0]")
			}
		})
	}
}

func TestManyPoisonTurnsDoNotHoldBackTheGoodOnes(t *testing.T) {
	p := newPlayer(t)
	p.host = func(turn event.Turn) (Reply, int64) {
		if strings.HasPrefix(turn.Events[0].ID, "poison") {
			return failed, 10
		}
		return accepted, 10
	}
	p.alerts("poison", 20, 20)
	p.alerts("good", 200, 200)
	p.play(3 * minute)
	p.want("delivered", p.state.Stats().Outcomes.Delivered, 200)
	// With only poison left the host looks down, until it has more to accept.
	for i := range 20 {
		p.alerts(fmt.Sprint("later", i), 1, 1)
		p.play(minute)
	}
	p.want("outcomes", p.state.Stats().Outcomes, event.OutcomeCounts{Delivered: 220, Dead: 20})
	page, _ := p.state.dead.ListDead("", 1)
	p.want("a dead letter", []any{page.Dead[0].Attempt, page.Dead[0].LastError, p.explain("poison0000").LastError}, []any{5, failed.Error, failed.Error})
}

func TestAnOutageIsRememberedOverARestart(t *testing.T) {
	p := newPlayer(t)
	start := p.wall
	p.host = func(event.Turn) (Reply, int64) { return failed, 0 }
	p.alerts("t", 3, 3)
	for range 20 {
		p.play(10 * minute)
		p.restart()
		p.advance(0)
		p.want("probes at the start", len(p.calls), 1)
	}
	x := p.explain("t0002")
	p.want("the explanation", []any{x.Agent.State, int64(x.Agent.SinceMS) - start, x.LastError}, []any{"down", 0, failed.Error})
	p.want("dead", p.state.Stats().Outcomes.Dead, 0)
}

func TestEveryTurnOfAnOutageIsGivenUpOnInTime(t *testing.T) {
	p := newPlayer(t, func(c *config.Config) { c.Attention.Delivery.GiveUpAfterMS = hour })
	p.host = func(event.Turn) (Reply, int64) { return failed, 0 }
	p.alerts("early", 100, 10)
	p.play(30 * minute)
	p.alerts("late", 1, 1)
	p.play(29 * minute)
	p.want("dead before the hour", p.state.Stats().Outcomes.Dead, 0)
	p.play(2 * minute)
	p.want("dead after it", p.state.Stats().Outcomes.Dead, 100)
	p.play(31 * minute)
	p.want("dead at the end", p.state.Stats().Outcomes.Dead, 101)
}

func TestOpenHumansOutageIsAWaitThatSparesPinnedTurns(t *testing.T) {
	p := newPlayer(t)
	back := p.wall + 20*minute
	p.host = func(turn event.Turn) (Reply, int64) {
		if p.wall < back && turn.Events[0].Raw == nil {
			return rejectedWith("managed backend outage reached retry limit (8)"), 0
		}
		return accepted, 0
	}
	p.alerts("t", 50, 50)
	p.play(minute)
	p.ingest(everything, pinned(alert("pinned", "p", "")))
	p.play(0)
	p.want("the pinned turn", p.ended["pinned"].Disposition, event.Delivered)
	p.play(30 * minute)
	p.want("outcomes", p.state.Stats().Outcomes, event.OutcomeCounts{Delivered: 51})
	if len(p.log) > 51+15 {
		t.Errorf("%d calls", len(p.log))
	}
}

func digestEverything(c *config.Config) { c.Pipeline.Sources[0].Weight = -20 }

func TestADigestKeepsEachPinnedConversationApart(t *testing.T) {
	p := newPlayer(t, digestEverything)
	p.host = func(event.Turn) (Reply, int64) { return accepted, 0 }
	for _, e := range []event.Event{pinned(alert("a1", "a", "")), alert("x", "x", ""), pinned(alert("b1", "b", "")), pinned(alert("a2", "a", "")), alert("y", "y", "")} {
		p.ingest(everything, e)
	}
	p.play(hour)
	var turns [][]string
	for _, c := range p.log {
		turns = append(turns, slices.Sorted(slices.Values(ids(c.Turn.Events))))
	}
	p.want("turns", turns, "[[x y] [a1 a2] [b1]]")
}

func TestOneHostileEventDoesNotSinkItsDigest(t *testing.T) {
	p := newPlayer(t, digestEverything)
	seen := map[string]bool{}
	p.host = func(turn event.Turn) (Reply, int64) {
		p.want(turn.ID+" was used before", seen[turn.ID], false)
		seen[turn.ID] = true
		if slices.Contains(ids(turn.Events), "t0013") {
			return rejectedWith("prompt-guard rejection"), 0
		}
		return accepted, 0
	}
	p.alerts("t", 20, 20)
	p.play(hour)
	p.want("outcomes", p.state.Stats().Outcomes, event.OutcomeCounts{Digest: 19, Dead: 1})
}

func TestAPersonIsServedAtOnceAfterALargeRedrive(t *testing.T) {
	p := newPlayer(t)
	p.host = func(event.Turn) (Reply, int64) { return rejectedWith("no"), 0 }
	for i := range 1700 {
		p.ingest(everything, direct(fmt.Sprint(i), fmt.Sprint(i%100), ""))
		p.play(0)
	}
	p.host = func(event.Turn) (Reply, int64) { return accepted, 20_000 }
	all := &deadletter.Selection{All: true}
	p.want("redrive", p.run(everything, func(s *State) (bool, error) { return s.dead.Redrive(all) }), nil)
	p.play(1000)
	p.want("redriven calls, and the backlog", []any{len(p.open), p.state.lanes.Backlog(0)}, "[7 0]")
	p.ingest(everything, direct("person", "99", "hi"))
	p.want("the next call", []any{p.calls[0].Turn.Lane, ids(p.calls[0].Turn.Events)}, "[interactive [person]]")
	p.play(2 * hour)
	p.want("outcomes", p.state.Stats().Outcomes, event.OutcomeCounts{Delivered: 1701})
}

func TestNothingIsWrittenWhileNoHostOwnsTheName(t *testing.T) {
	p := newPlayer(t)
	p.host = func(event.Turn) (Reply, int64) { return Reply{NoHost: true}, 0 }
	p.alerts("t", 10, 10)
	for range 2 * 10 {
		p.play(1000)
		p.restart()
		p.advance(0)
		p.play(1000)
	}
	commits, calls := p.state.Commits, len(p.log)
	p.play(10 * minute)
	p.want("commits, and whether it kept looking", []any{p.state.Commits - commits, len(p.log) > calls+100}, "[0 true]")
	p.want("the agent", p.state.Stats().Agent.State, event.AgentDown)

	p.host = func(event.Turn) (Reply, int64) { return accepted, 20_000 }
	p.play(6000)
	p.want("calls once it is back", len(p.open), 4)
	p.play(2 * minute)
	p.want("outcomes", p.state.Stats().Outcomes, event.OutcomeCounts{Delivered: 10})
}
