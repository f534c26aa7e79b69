package engine

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestAnAgentThatFailsHalfItsCallsKillsOnlyPoison(t *testing.T) {
	for _, gapMS := range []int64{0, 1000, 10_000, minute} {
		t.Run(fmt.Sprint(gapMS, " ms apart"), func(t *testing.T) {
			p, rng := newPlayer(t), rand.New(rand.NewPCG(1, uint64(gapMS)))
			p.host = func(turn event.Turn) (Reply, int64) {
				if turn.Events[0].ID == "t20-0000" || rng.IntN(2) == 0 {
					return failed, 200
				}
				return accepted, 200
			}
			for i := range 360 {
				p.alerts(fmt.Sprint("t", i, "-"), 1, 1)
				if i < 300 {
					p.play(gapMS)
				} else {
					p.play(minute) // Poison is only found out while other turns keep coming.
				}
			}
			p.play(hour)
			p.want("outcomes", p.state.Stats().Outcomes, event.OutcomeCounts{Delivered: 359, Dead: 1})
			p.want("the poison turn", p.ended["t20-0000"].Disposition, event.Dead)
		})
	}
}

// The agent comes and goes, and turns are too few for several to fail together.
func TestAnAgentThatIsUpForSecondsAtATimeKillsNothing(t *testing.T) {
	died := uint64(0)
	for backAtMS := int64(1100); backAtMS < 20_000; backAtMS += 500 {
		for _, upMS := range []int64{300, 1000, 3000} {
			p := newPlayer(t)
			back := p.wall + backAtMS
			p.host = func(event.Turn) (Reply, int64) {
				if p.wall >= back && p.wall < back+upMS || p.wall >= back+10*minute {
					return accepted, 100
				}
				return failed, 0
			}
			p.alerts("first", 1, 1)
			p.play(backAtMS)
			p.alerts("second", 1, 1)
			p.play(12 * minute)
			outcomes := p.state.Stats().Outcomes
			p.want("turns that ended", outcomes.Total(), 2)
			died += outcomes.Dead
		}
	}
	if died > 0 {
		t.Errorf("the first turn died in %d cases", died)
	}
}

// The agent's last success and its first failure are calls that started together.
func TestAnAgentThatGoesDownBetweenTwoAnswersKillsNothing(t *testing.T) {
	unreachable := failed
	unreachable.Unreachable = true
	for name, c := range map[string]struct {
		reply Reply
		later []event.Event
	}{
		"its port is closed":         {unreachable, nil},
		"the thread has another":     {failed, []event.Event{alert("later", "t1", "")}},
		"another thread's fails too": {failed, []event.Event{alert("later", "elsewhere", "")}},
	} {
		for _, acceptsInMS := range []int64{50, 150} {
			t.Run(fmt.Sprint(name, acceptsInMS), func(t *testing.T) {
				p := newPlayer(t)
				back := p.wall + hour
				p.host = func(turn event.Turn) (Reply, int64) {
					if turn.Events[0].ID == "t0000" || p.wall >= back {
						return accepted, acceptsInMS
					}
					return c.reply, 100
				}
				p.alerts("t", 2, 2)
				p.play(12_000)
				p.ingest(everything, c.later...)
				p.play(hour + minute)
				p.want("outcomes", p.state.Stats().Outcomes, event.OutcomeCounts{Delivered: uint64(2 + len(c.later))})
			})
		}
	}
}

func TestAnAgentThatIsBackForOneCallKillsNothing(t *testing.T) {
	p, accepts := newPlayer(t), 0
	p.host = func(event.Turn) (Reply, int64) {
		if accepts == 0 {
			return failed, 0
		}
		accepts--
		return accepted, 0
	}
	p.alerts("t", 3, 3)
	for range 3 {
		p.play(2 * hour)
		p.restart()
		accepts = 1
		p.advance(0)
	}
	p.play(minute)
	p.want("outcomes", p.state.Stats().Outcomes, event.OutcomeCounts{Delivered: 3})
}

func TestDeliveryResumesWithinAMinuteThoughTheProbeIsPoison(t *testing.T) {
	for name, c := range map[string]struct {
		poisonReply     Reply
		failsBeforehand bool
	}{
		"its error differs from the outage's": {Reply{Error: "panic", Summary: "panic"}, false},
		"it failed beside a success before":   {failed, true},
	} {
		for extraMS := int64(0); extraMS < 5*minute; extraMS += 50_000 {
			t.Run(fmt.Sprint(name, extraMS), func(t *testing.T) {
				p, down := newPlayer(t), false
				p.host = func(turn event.Turn) (Reply, int64) {
					switch {
					case down:
						return failed, 0
					case turn.Events[0].ID == "poison0000":
						return c.poisonReply, 0
					}
					return accepted, 0
				}
				p.alerts("poison", 1, 1)
				if c.failsBeforehand {
					p.play(10)
					p.alerts("early", 1, 1)
					p.play(2000)
				}
				down = true
				p.alerts("t", 20, 20)
				p.play(hour + extraMS)
				down = false
				p.play(minute)
				p.want("the last turn", p.ended["t0019"].Disposition, event.Delivered)
				p.want("the first", p.ended["t0000"].Disposition, event.Delivered)
			})
		}
	}
}

// Nothing marks the oldest turn as poison here: it only ever fails with the outage's own error.
func TestAPoisonProbeDelaysTheOthersByFiveMinutesAtMost(t *testing.T) {
	for _, first := range []event.Event{alert("first", "first", ""), direct("first", "first", "hi")} {
		for _, poison := range []string{"first", "t0000", "none"} {
			for outageMS := int64(minute); outageMS < 25*minute; outageMS += 100_000 {
				p := newPlayer(t)
				back := p.wall + outageMS
				p.host = func(turn event.Turn) (Reply, int64) {
					if p.wall < back || turn.Events[0].ID == poison {
						return failed, 0
					}
					return accepted, 0
				}
				p.ingest(stagesOnly, first)
				p.alerts("t", 6, 6)
				p.play(outageMS + minute)
				if poison != "none" {
					p.play(4 * minute)
				}
				what := fmt.Sprintf("with %s as poison, after %d ms", poison, outageMS)
				p.want("the last turn "+what, p.ended["t0005"].Disposition, event.Delivered)
				if _, order := p.accepted(); poison == "none" {
					p.want("in order "+what, slices.IsSorted(order), true)
				}
			}
		}
	}
}

// OpenHuman announces every event of a rejected turn as dead.
func TestOpenHumansOutageIsProbedWithOneEvent(t *testing.T) {
	p := newPlayer(t, digestEverything)
	back, notices := p.wall+3*hour, 0
	p.host = func(turn event.Turn) (Reply, int64) {
		if p.wall < back && turn.Events[0].Raw == nil {
			notices += len(turn.Events)
			return rejectedWith("managed backend outage reached retry limit (8)"), 100
		}
		return accepted, 100
	}
	for i := range 18 {
		p.alerts(fmt.Sprint("t", i, "-"), 20, 20)
		p.ingest(everything, pinned(alert(fmt.Sprint("pinned", i), "p", "")))
		p.play(10 * minute)
	}
	p.want("pinned events got through", p.state.Stats().Outcomes.Digest >= 15, true)
	if first := len(p.log[0].Turn.Events); notices > first+3*4 {
		t.Errorf("%d notices, of which %d for the first digest", notices, first)
	}
	p.play(16 * minute)
	p.want("the first digest", p.ended["t0-0019"].Disposition, event.Digest)
	p.play(hour)
	p.want("outcomes", p.state.Stats().Outcomes, event.OutcomeCounts{Digest: 18 * 21})
}
