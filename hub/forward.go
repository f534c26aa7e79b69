package hub

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"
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
	Events    int `json:"events"` // including the ends of blocks
	Summaries int `json:"summaries"`
	Duplicate int `json:"duplicate"` // the pipeline had them already
}

// The sources of forwarded notices, which are also their conversations.
const (
	sourceAlerts    = "hub:alerts"
	sourceEvents    = "hub:events"
	sourceSummaries = "hub:summaries"
)

// forwardBatch is how many notices share one call of Ingest, and so one commit.
const forwardBatch = 240

// Forward tells the notices to a pipeline. An alert and its end are addressed to the
// agent, so they reach the interactive lane. The pipeline judges the rest as it would
// any notification.
//
// A notice is marked as told once the pipeline has stored it, and is the same
// event each time that it is offered. So it arrives once even if the process
// dies midway, and All adds only what the pipeline has not had.
func (h Hub) Forward(ctx context.Context, s Selection, to Ingester) (Forwarded, error) {
	// The first batch may have been stored by a process that died before it marked it.
	f := forwarder{to: to, mayRepeat: true, counts: map[*runstate.Run]Counts{}}
	err := h.notify(ctx, s, listener{batchSize: forwardBatch, needsCounts: true, tell: func(batch []pendingNotice) error {
		if err := f.forward(ctx, batch); err != nil {
			return fmt.Errorf("forward: %w", err)
		}
		f.mayRepeat = s.All
		return nil
	}})
	return f.sent, err
}

// A forwarder is one call of Forward.
type forwarder struct {
	to        Ingester
	mayRepeat bool                     // the next batch may hold what this policy has forwarded before
	counts    map[*runstate.Run]Counts // saves counting a run's tasks again for each notice
	sent      Forwarded
}

func (f *forwarder) forward(ctx context.Context, batch []pendingNotice) error {
	forwarded, err := findForwarded(ctx, f.to, batch, f.mayRepeat)
	if err != nil {
		return err
	}
	var events []event.Event
	var kinds []string
	for i := range batch {
		if forwarded[i] {
			f.sent.Duplicate++
			continue
		}
		events = append(events, f.pipelineEvent(&batch[i]))
		kinds = append(kinds, batch[i].Kind)
	}
	if len(events) == 0 {
		return nil
	}
	results, err := f.to.Ingest(ctx, events...)
	if err != nil {
		return err
	}
	if len(results) != len(events) {
		return fmt.Errorf("%d results for %d notices", len(results), len(events))
	}
	for i, result := range results {
		switch {
		case result.Disposition == event.Duplicate:
			f.sent.Duplicate++
		case result.Disposition != event.Accepted:
			return fmt.Errorf("notice %q was %s: %s", events[i].ID, result.Disposition, result.Reason)
		case kinds[i] == kindAlert:
			f.sent.Alerts++
		case kinds[i] == kindSummary:
			f.sent.Summaries++
		default:
			f.sent.Events++
		}
	}
	return nil
}

// forwardedRaw is the raw of a forwarded event. It leaves payloads out, as one
// may be too large for the pipeline.
type forwardedRaw struct {
	Kind   string `json:"kind"`
	RunID  string `json:"run_id"`
	TaskID string `json:"task_id,omitempty"`
	Title  string `json:"title,omitempty"`
	TS     string `json:"ts"`
	Counts Counts `json:"counts"`
}

func (f *forwarder) pipelineEvent(n *pendingNotice) event.Event {
	if _, ok := f.counts[n.run]; !ok {
		f.counts[n.run] = newRun(n.run).Counts
	}
	raw := forwardedRaw{Kind: n.Kind, RunID: eventlog.Clip(n.RunID), TS: n.ts, Counts: f.counts[n.run]}
	e := event.Event{
		ID: n.ID, Source: sourceEvents, Sender: event.Sender{ID: "hub", Display: "Task hub"}, Kind: event.KindNotification,
		Text: n.Text, ReceivedAtMS: uint64(time.Now().UnixMilli()), Severity: severities[n.severity],
	}
	switch n.Kind {
	case kindSummary:
		e.Source = sourceSummaries
		// The zero counts are left out, since a hasty reader takes "0 failed" for a failure.
		e.Text = n.Run.headline() + ": " + raw.Counts.phrase(false) + "."
	case kindResolved:
		e.Source = sourceAlerts
		e.Alert = &event.Alert{Key: alertKey(n.RunID, n.Task.Source, n.Task.ID), Status: event.AlertResolved}
		raw.TaskID, raw.Title = eventlog.Clip(n.Task.ID), n.Task.Title
	default:
		// A block that is over keeps the source of alerts, because the pipeline knows a
		// duplicate by its source and id.
		if (*eventlog.Event)(n.Event).Urgent() {
			e.Source = sourceAlerts
		}
		if n.Kind == kindAlert && n.Event.Type == eventlog.Blocked {
			e.Alert = &event.Alert{Key: alertKey(n.RunID, n.Event.Source, n.Event.TaskID), Status: event.AlertFiring}
		}
		raw.TaskID, raw.Title = eventlog.Clip(n.Event.TaskID), n.Event.Title
	}
	e.Conversation = e.Source
	e.Addressed = n.Kind == kindAlert || n.Kind == kindResolved
	e.Direct = e.Addressed
	e.Raw, _ = json.Marshal(raw) // Strings and integers cannot fail.
	return e
}

var severities = map[string]event.Severity{
	eventlog.Info: event.SeverityInfo, eventlog.Warning: event.SeverityWarning, eventlog.Critical: event.SeverityCritical,
}

// alertKey names the condition that one task is blocked. Ids that are too long are hashed.
func alertKey(runID, source, taskID string) string {
	const maxKeyBytes = 200
	key := runID + "/" + source + "/" + taskID
	if len(key) > maxKeyBytes {
		return fmt.Sprintf("%016x", fingerprint(key))
	}
	return key
}
