package engine

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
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
