package engine

import (
	"slices"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// newAlertPlayer returns a player with the shipped scores, whose background lane has no ticks to wait for.
func newAlertPlayer(t *testing.T) *player {
	return &player{rig: newRig(t, func(c *config.Config) { c.Pipeline.Lanes.Background.Cadence = new(config.Cadence("instant")) })}
}

func (p *player) warn() {
	p.ingest(everything, alert("warning", "w", "WARNING: replica is lagging on db-1"))
}

func (p *player) escalate() {
	p.ingest(everything, alert("critical", "c", "CRITICAL: replica is lagging on db-1"))
}

func TestAnEscalationDoesNotOvertakeItsWarningOnALane(t *testing.T) {
	// Each agent is given the time since the start, and whether the call is with the warning.
	for name, agent := range map[string]func(ms int64, warning bool) (Reply, int64){
		"the lane is full": func(ms int64, _ bool) (Reply, int64) {
			if ms == 0 {
				return accepted, hour
			}
			return accepted, 1000
		},
		"the agent is busy": func(ms int64, _ bool) (Reply, int64) {
			if ms < 16_000 {
				return busyFor(7000), 0
			}
			return accepted, 1000
		},
		"the warning was asked to wait": func(ms int64, warning bool) (Reply, int64) {
			if warning && ms < 15_000 {
				return busyFor(9000), 100
			}
			return accepted, 100
		},
		"the warning is with the agent, which then fails it": func(ms int64, warning bool) (Reply, int64) {
			if warning && ms < 5000 {
				return failed, 15_000
			}
			return accepted, 100
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newAlertPlayer(t)
			start := p.wall
			p.host = func(turn event.Turn) (Reply, int64) { return agent(p.wall-start, turn.Events[0].ID == "warning") }
			if name == "the lane is full" {
				p.ingest(everything, alert("a", "a", "the report is ready"), alert("b", "b", "somebody starred the page"))
			}
			p.play(1000)
			p.warn()
			p.play(9000)
			p.escalate()
			p.play(25_000)
			_, order := p.accepted()
			p.want("order", slices.DeleteFunc(order, func(id string) bool { return len(id) == 1 }), "[warning critical]")
		})
	}
}

func TestAnEscalationFollowsItsWarningAfterAnOutage(t *testing.T) {
	for outageMS := int64(5 * minute); outageMS < 10*minute; outageMS += minute {
		p := newAlertPlayer(t)
		back := p.wall + outageMS
		p.host = func(event.Turn) (Reply, int64) {
			if p.wall < back {
				return failed, 0
			}
			return accepted, 0
		}
		p.warn()
		p.play(minute)
		p.escalate()
		p.play(outageMS)
		_, order := p.accepted()
		p.want("order", order, "[warning critical]")
	}
}

func TestAWarningThatCannotGoHoldsItsEscalationBackForHalfAMinuteAtMost(t *testing.T) {
	for name, reply := range map[string]Reply{"poison": failed, "asked to wait": busyFor(hour), "rejected": rejectedWith("no")} {
		p := newAlertPlayer(t)
		p.host = func(turn event.Turn) (Reply, int64) {
			if turn.Events[0].ID == "warning" {
				return reply, 2000
			}
			return accepted, 0
		}
		p.warn()
		p.play(1000)
		p.escalate()
		p.play(30_000)
		p.want("the escalation of a warning that is "+name, p.ended["critical"].Disposition, event.Delivered)
	}
}
