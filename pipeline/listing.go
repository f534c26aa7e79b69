package pipeline

import (
	"context"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner"
)

// ListEvents lists the events that match a query, newest first, with what has become
// of each. It covers the latest 100,000 events of the last seven days, and any older
// one that is pending or in a dead letter.
func (p *Pipeline) ListEvents(ctx context.Context, query event.Query) (event.Page, error) {
	// The loop may still read the query after ctx has ended.
	query.Dispositions, query.Events = slices.Clone(query.Dispositions), slices.Clone(query.Events)
	return owner.ListEvents.Call(ctx, p.instance, query)
}

// ListTurns describes the first turns that wait for the host or are with it.
func (p *Pipeline) ListTurns(ctx context.Context, query event.TurnQuery) (event.TurnPage, error) {
	return owner.ListTurns.Call(ctx, p.instance, query)
}
