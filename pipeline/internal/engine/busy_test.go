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
