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

const (
	minute = 60_000
	hour   = 60 * minute
)

var (
	accepted = Reply{Answer: event.Answer{Status: event.StatusAccepted}}
	failed   = Reply{Error: "no route to rosebud", Summary: "no route to …"}
)

func busyFor(ms uint64) Reply {
	return Reply{Answer: event.Answer{Status: event.StatusRetry, AfterMS: &ms}}
}

func rejectedWith(detail string) Reply {
	return Reply{Answer: event.Answer{Status: event.StatusRejected, Detail: detail}}
}

// A player runs a rig in virtual time, against a host that is a function.
type player struct {
	*rig
	host func(event.Turn) (reply Reply, takesMS int64)
	log  []hostCall
	open []hostCall
}

type hostCall struct {
	Call
	start, end int64
	reply      Reply
}

func (c hostCall) first() string { return c.Turn.Events[0].ID }

// play lets time pass, following the engine's own wake-ups.
func (p *player) play(ms int64) {
	for until := p.wall + ms; ; {
		for _, c := range p.calls {
			reply, takes := p.host(c.Turn)
			call := hostCall{c, p.wall, p.wall + takes, reply}
			p.log, p.open = append(p.log, call), append(p.open, call)
		}
		p.calls = nil
		next := p.wall + min(p.state.wakeIn(), ms+1)
		for _, c := range p.open {
			next = min(next, c.end)
		}
		if next > until {
			p.wall = until
			return
		}
		p.open = slices.DeleteFunc(p.open, func(c hostCall) bool {
			if c.end <= next {
				p.Answered(c.ID, c.reply)
			}
			return c.end <= next
		})
		p.advance(next - p.wall)
	}
}

func (p *player) accepted() (calls []hostCall, firsts []string) {
	for _, c := range p.log {
		if c.reply.Status == event.StatusAccepted {
			calls, firsts = append(calls, c), append(firsts, c.first())
		}
	}
	return calls, firsts
}

// newPlayer returns a player for which every notification is an actionable turn.
func newPlayer(t *testing.T, changes ...func(*config.Config)) *player {
	return &player{rig: newRig(t, func(c *config.Config) {
		unlimited(c)
		c.Pipeline.Sources = []config.Source{{Match: "s", Ack: config.AckAfterIngest, Weight: 20}}
		for _, change := range changes {
			change(c)
		}
	})}
}

// alerts ingests n notifications that each make a turn, in so many threads.
func (p *player) alerts(prefix string, n, threads int) {
	for i := range n {
		p.ingest(stagesOnly, alert(fmt.Sprintf("%s%04d", prefix, i), fmt.Sprint(prefix, i%threads), ""))
	}
	p.advance(0)
}

func TestAHostWithOneSlotGetsEveryTurnAtItsFirstAttempt(t *testing.T) {
	p := newPlayer(t)
	start, freeAt := p.wall, int64(0)
	p.host = func(turn event.Turn) (Reply, int64) {
		p.want("attempt", turn.Attempt, 1)
		if p.wall < freeAt {
			return busyFor(1000), 0
		}
		freeAt = p.wall + 3000
		return accepted, 3000
	}
	p.alerts("t", 10, 10)
	p.play(8500)
	p.want("the agent", p.state.Stats().Agent, &event.AgentStatus{State: event.AgentBusy, SinceMS: uint64(start)})
	p.ingest(everything, direct("person", "dm", "hi"))
	p.play(minute)

	_, order := p.accepted()
	p.want("order", order, "[t0000 t0001 t0002 person t0003 t0004 t0005 t0006 t0007 t0008 t0009]")
	if len(p.log) > 25 || freeAt-start > 34_000 {
		t.Errorf("%d calls in %d ms", len(p.log), freeAt-start)
	}
	p.want("the agent at the end", p.state.Stats().Agent, "<nil>")
}

func TestAParallelHostKeepsItsConcurrencyBesideATurnThatWaits(t *testing.T) {
	p := newPlayer(t)
	p.host = func(turn event.Turn) (Reply, int64) {
		if turn.Events[0].ID == "waits0000" {
			return busyFor(1000), 0
		}
		return accepted, 20_000
	}
	p.alerts("waits", 1, 1)
	p.play(500)
	p.alerts("t", 40, 40)
	p.play(206_000) // ten rounds of four calls, after a narrow start
	p.want("delivered", p.state.Stats().Outcomes.Delivered, 40)
}

func TestNoTurnDiesInAnOutage(t *testing.T) {
	for _, c := range []struct {
		turns, threads    int
		outageMS, takesMS int64
	}{
		{1, 1, 20_000, 0}, {1, 1, 8 * hour, 0}, {1, 1, 8 * hour, 120_000}, {2, 2, 10 * minute, 0},
		{1000, 1, 20_000, 0}, {1000, 1, 8 * hour, 0}, {1000, 1, 10 * minute, 30_000},
		{1000, 1000, 10 * minute, 0}, {1000, 1000, 8 * hour, 0}, {1000, 10, 8 * hour, 30_000},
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
