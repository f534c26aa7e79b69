package hub

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/route"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/runstate"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// An Ingester stores events durably, and knows one that it has seen before. A
// *pipeline.Pipeline is one.
type Ingester interface {
	Ingest(ctx context.Context, events ...event.Event) ([]event.IngestResult, error)
}

// Forwarded counts the notices that Forward offered.
type Forwarded struct {
	Alerts    int `json:"alerts"`
	Events    int `json:"events"`
	Summaries int `json:"summaries"`
	Duplicate int `json:"duplicate"` // the pipeline had them already
}

const forwardBatch = 240

// Forward tells the notices to a pipeline. Under the shipped configuration
// alerts reach the interactive lane, and the rest the background lane.
//
// A notice is marked as told once the pipeline has stored it, and is the same
// event each time that it is offered. So it arrives once even if the process
// dies midway, and All adds only what the pipeline has not had.
func (h Hub) Forward(ctx context.Context, s Selection, to Ingester) (Forwarded, error) {
	var sent Forwarded
	counts := runCounts{}
	err := h.notify(ctx, s, forwardBatch, func(batch []pending) (err error) {
		events, now := make([]event.Event, len(batch)), time.Now()
		for i, n := range batch {
			if events[i], err = n.pipelineEvent(counts, now); err != nil {
				return err
			}
		}
		results, err := to.Ingest(ctx, events...)
		if err != nil {
			return fmt.Errorf("forward: %w", err)
		}
		return sent.count(batch, results)
	})
	return sent, err
}

func (f *Forwarded) count(batch []pending, results []event.IngestResult) error {
	if len(results) != len(batch) {
		return fmt.Errorf("forward: %d results for %d notices", len(results), len(batch))
	}
	for i, result := range results {
		switch n := batch[i]; {
		case result.Disposition == event.Duplicate:
			f.Duplicate++
		case result.Disposition != event.Accepted:
			return fmt.Errorf("forward: notice %q was %s: %s", n.ID, result.Disposition, result.Reason)
		case n.Kind == kindAlert:
			f.Alerts++
		case n.Kind == kindEvent:
			f.Events++
		default:
			f.Summaries++
		}
	}
	return nil
}

// runCounts saves counting a run's tasks again for each of its events.
type runCounts map[*runstate.Run]Counts

func (c runCounts) of(r *runstate.Run) Counts {
	if _, ok := c[r]; !ok {
		c[r] = newRun(r).Counts
	}
	return c[r]
}

// forwardedRaw is the raw of a forwarded event. It leaves payloads out, as one
// may be too large for the pipeline.
type forwardedRaw struct {
	Kind   string `json:"kind"`
	RunID  string `json:"run_id"`
	TaskID string `json:"task_id,omitempty"`
	TS     string `json:"ts"`
	Counts Counts `json:"counts"`
}

func (n pending) pipelineEvent(counts runCounts, now time.Time) (e event.Event, err error) {
	raw := forwardedRaw{Kind: n.Kind, RunID: eventlog.Clip(n.RunID), TS: n.run.LastTS, Counts: counts.of(n.run)}
	if n.Event != nil {
		raw.TaskID, raw.TS = eventlog.Clip(n.Event.TaskID), n.Event.TS
	}
	switch n.Kind {
	case kindAlert:
		e = route.Interactive(n.place, n.ID, n.Text, now)
	case kindEvent:
		e = route.Background(n.place, n.ID, n.Text+". The run has "+raw.Counts.phrase()+".", now)
	default:
		e = route.Background(n.place, n.ID, n.Text, now)
	}
	e.Raw, err = json.Marshal(raw)
	return e, err
}
