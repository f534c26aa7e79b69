package hub

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// numberedSources works out the sources under which the first release forwarded notices,
// such as "hub:alerts:3". A pipeline knows a duplicate by its source and id, so it would
// not recognise those notices under today's sources. The hub asks it about them instead.
//
// That release counted the log's alerts and its other events, and gave each source 30.
type numberedSources struct{ alerts, others int }

// next returns the place of the log's next event among its kind.
func (s *numberedSources) next(e *eventlog.Event) int {
	count := &s.others
	if wasAlert(e) {
		count = &s.alerts
	}
	*count++
	return *count - 1
}

func wasAlert(e *eventlog.Event) bool { return e.Urgent() || e.Type == eventlog.Parked }

func numberedEventSource(e *eventlog.Event, ordinal int) string {
	if wasAlert(e) {
		return fmt.Sprintf("%s:%d", sourceAlerts, ordinal/30)
	}
	return fmt.Sprintf("%s:%d", sourceEvents, ordinal/30)
}

// numberedSummarySource returns the first release's source for a summary. Each source had
// three editions of the summaries of ten runs.
func numberedSummarySource(run, edition int) string {
	return fmt.Sprintf("%s:%d.%d", sourceSummaries, run/10, edition/3)
}

// An explainer is an [Ingester] that can say whether it knows an event.
type explainer interface {
	Explain(ctx context.Context, ref event.Ref) (event.Explanation, error)
}

// concurrentExplains lets the questions to a pipeline in another process share commits.
const concurrentExplains = 32

// findForwarded reports which notices of a batch the pipeline has under a numbered source.
// Asking is slow, so unless askAll is set it skips routine events. Only the burst policy
// tells those, so its own ledger shows whether they have been forwarded.
func findForwarded(ctx context.Context, to Ingester, batch []pendingNotice, askAll bool) ([]bool, error) {
	found := make([]bool, len(batch))
	pipeline, ok := to.(explainer)
	if !ok {
		return found, nil
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentExplains)
	for i, n := range batch {
		routine := n.Event != nil && n.Event.Severity == eventlog.Info && n.Event.Type != eventlog.Parked
		if n.oldSource != "" && (askAll || !routine) {
			group.Go(func() error {
				x, err := pipeline.Explain(ctx, event.Ref{Source: n.oldSource, ID: n.ID})
				found[i] = x.Outcome != nil
				return err
			})
		}
	}
	return found, group.Wait()
}
