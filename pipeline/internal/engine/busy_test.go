package engine

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// An agent that asks a turn to wait now and then is not short of room, so its
// backlog must drain about as fast as if it had accepted every turn.
func TestAnOccasionalWaitDoesNotSlowAParallelHost(t *testing.T) {
	for _, c := range []struct {
		concurrency              uint32
		waitMS                   uint64
		acceptsInMS, refusesInMS int64
	}{
		{4, 1, 1, 1}, {4, 2, 1, 0}, {4, 2, 20, 0}, {4, 2, 20, 20}, {4, 1000, 50, 0}, {4, 1000, 3000, 0}, {16, 2, 200, 0}, {16, 2, 200, 200},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			const turns = 400
			p := newPlayer(t, func(cfg *config.Config) { cfg.Pipeline.Lanes.Actionable.Concurrency = c.concurrency })
			rng, seen, workMS := rand.New(rand.NewPCG(1, 1)), map[string]bool{}, int64(0)
			p.host = func(turn event.Turn) (Reply, int64) {
				first := !seen[turn.ID]
				seen[turn.ID] = true
				if first && rng.IntN(8) == 0 {
					workMS += c.refusesInMS
					return busyFor(c.waitMS), c.refusesInMS
				}
				workMS += c.acceptsInMS
				return accepted, c.acceptsInMS
			}
			start := p.wall
			p.alerts("t", turns, turns)
			p.play(hour)

			p.want("delivered", p.state.Stats().Outcomes.Delivered, turns)
			tookMS := p.log[len(p.log)-1].end - start
			bestMS := workMS/int64(c.concurrency) + int64(c.waitMS)
			if tookMS > bestMS*5/4 {
				t.Errorf("the backlog took %d ms, and would take %d at full concurrency", tookMS, bestMS)
			}
		})
	}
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

func TestAnAgentThatComesBackBusyIsTreatedAsBusy(t *testing.T) {
	p, reply := newPlayer(t), failed
	p.host = func(event.Turn) (Reply, int64) { return reply, 0 }
	p.alerts("t", 5, 5)
	p.play(hour)
	reply = busyFor(1000)
	p.play(minute)
	p.want("the agent", p.state.Stats().Agent.State, event.AgentBusy)
	reply = accepted
	p.play(1000)
	p.want("outcomes within the wait that it asked for", p.state.Stats().Outcomes, event.OutcomeCounts{Delivered: 5})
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
