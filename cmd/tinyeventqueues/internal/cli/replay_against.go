package cli

import (
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/funnel"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// A comparedReplay replays two configurations side by side, so that the input is read
// once, and prints what differs. In each array, 0 is before the change and 1 is after.
type comparedReplay struct {
	*app
	counters [2]*funnel.Counter
	comparer funnel.Comparer

	// open holds the events from the oldest that lacks an outcome on either side.
	open     []openEvent
	compared int // the position in the input of open[0]
}

type openEvent struct {
	example  funnel.Example
	outcomes [2]*event.Outcome
}

func (r *replayer) newComparedReplay(before config.Config) (replayOutput, error) {
	after, err := r.config(r.against...)
	if err != nil {
		return nil, err
	}
	c := &comparedReplay{app: r.app, comparer: funnel.Comparer{KeepChanges: r.json}}
	for side, cfg := range []config.Config{before, after} {
		c.counters[side] = funnel.NewCounter(cfg.Attention)
		p, err := pipeline.NewReplayer(cfg, pipeline.ReplayOptions{
			OnEvent: func(index int, e pipeline.ReplayedEvent) error {
				c.onEvent(side, index, e)
				return nil
			},
			OnTurn: func(_ uint64, turn event.Turn) error {
				c.counters[side].AddTurn(&turn)
				return nil
			},
		})
		if err != nil {
			return nil, err
		}
		r.pipelines = append(r.pipelines, p)
	}
	return c, nil
}

func (c *comparedReplay) addArrival(_ int, e event.Event) {
	text, _ := redact.Message(e.Text, e.Raw)
	c.open = append(c.open, openEvent{example: funnel.Example{Event: e.Ref(), Excerpt: show.Excerpt(text)}})
}

func (c *comparedReplay) onEvent(side, index int, e pipeline.ReplayedEvent) {
	c.counters[side].AddEvent(e)
	c.open[index-c.compared].outcomes[side] = e.Outcome
	for len(c.open) > 0 && c.open[0].outcomes[0] != nil && c.open[0].outcomes[1] != nil {
		next := c.open[0]
		c.comparer.Add(funnel.Change{Index: c.compared, Before: next.outcomes[0], After: next.outcomes[1]}, next.example)
		c.open = c.open[1:]
		c.compared++
	}
}

func (c *comparedReplay) printResult() error {
	comparison := c.comparer.Comparison(c.counters[0].Summary(), c.counters[1].Summary())
	return c.print(comparison, func(p *show.Page) { p.Comparison(comparison) })
}
