package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/internal/location"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	// noticeAfter is how long run waits in silence, before it says what is still pending.
	noticeAfter = 5 * time.Second
	// downWait is how long --until idle waits for an agent that is down. That outlasts
	// a restart of the agent, and is long enough to tell a poison turn from an outage.
	downWait = 90 * time.Second
)

// finish waits for the end that --until names, and says what is left.
func (r *runner) finish(ctx context.Context, p *pipeline.Pipeline) error {
	if r.until == untilSignal {
		<-ctx.Done()
		return ctx.Err()
	}
	inMemory := location.InMemory(r.storageURL())
	// A store in memory ends with the process, so leaving would lose the turns that wait.
	mayLeave := r.until == untilIdle && !inMemory

	for start, told := time.Now(), false; ; {
		stats, err := p.Stats(ctx)
		if err != nil {
			return err
		}
		awaited := stats.Held
		if r.until == untilIdle {
			awaited.Cadence, awaited.Digest = 0, 0
		}
		if awaited.Total() == 0 {
			r.sumUp(stats.Held, inMemory)
			return nil
		}
		if mayLeave && time.Since(start) >= downWait && downFor(stats.Agent) >= downWait {
			r.sumUp(stats.Held, inMemory)
			return fmt.Errorf("the agent is still down: %s", stats.Agent.LastError)
		}
		if !told && time.Since(start) >= noticeAfter {
			r.console.Say("The input has ended. Still pending: %s. Ctrl-C stops.", show.Held(awaited))
			told = true
		}
		if err := sleep(ctx, min(10*time.Millisecond+time.Since(start)/20, time.Second)); err != nil {
			return err
		}
	}
}

// downFor returns how long the agent has been down, or zero if it is not.
func downFor(agent *event.AgentStatus) time.Duration {
	if agent == nil || agent.State != event.AgentDown {
		return 0
	}
	return time.Since(time.UnixMilli(int64(agent.SinceMS)))
}

func (r *runner) sumUp(left event.Held, inMemory bool) {
	if r.counts.total() > 0 {
		r.console.Say("%s.", r.counts)
	}
	if left.Total() == 0 {
		return
	}
	fate := "They stay in the store for the next run"
	if inMemory {
		fate = "They end with this memory: store"
	}
	r.console.Say("Not delivered yet: %s. %s; --until empty waits for them.", show.Held(left), fate)
}
