package cli

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	followEvery = time.Second
	// maxWatched bounds the pending events whose end is waited for. The oldest give way.
	maxWatched = 10_000
)

// A follower prints events as they arrive and as they end.
type follower struct {
	*app
	query   event.Query
	latest  string      // the cursor, which is empty until the first poll
	watched []event.Ref // pending when last seen
}

// followEvents follows until ctx ends. Beside a running pipeline it keeps its connection.
// With none it reads the store anew each time, so that it neither writes nor gets in the way.
func (a *app) followEvents(ctx context.Context, query event.Query) error {
	f := &follower{app: a, query: query}
	for {
		owned, err := open.Ask(ctx, a.storageURL(), open.ReadOnly, pipeline.HasOwner)
		need := open.ReadOnly
		if owned && err == nil { // If there is an error, withPipeline meets it too and explains it.
			need = open.MustExist
		}
		err = a.withPipeline(ctx, need, pipeline.Options{}, func(p *pipeline.Pipeline) error {
			err := f.poll(ctx, p)
			for owned && err == nil && sleep(ctx, followEvery) == nil {
				err = f.poll(ctx, p)
			}
			return err
		})
		if err != nil && !errors.Is(err, context.Canceled) {
			return err
		}
		if sleep(ctx, followEvery) != nil {
			return nil //nolint:nilerr // Ctrl-C is how following ends.
		}
	}
}

// poll prints what has ended or arrived since the last poll.
func (f *follower) poll(ctx context.Context, p *pipeline.Pipeline) error {
	if f.latest == "" {
		if err := f.watchPending(ctx, p); err != nil {
			return err
		}
		page, err := f.list(ctx, p, f.query)
		f.latest = page.Latest
		return err
	}
	for refs := range slices.Chunk(slices.Clone(f.watched), event.MaxPageSize) {
		if _, err := f.list(ctx, p, event.Query{Events: refs, Dispositions: finalDispositions, Limit: event.MaxPageSize}); err != nil {
			return err
		}
	}
	// An event that is pending now may end with a disposition that was asked for.
	query := f.query
	query.Dispositions, query.Limit = nil, event.MaxPageSize
	for more := true; more; {
		query.After = f.latest
		page, err := f.list(ctx, p, query)
		if err != nil {
			return err
		}
		f.latest, more = page.Latest, page.More
	}
	return nil
}

// watchPending watches the events that are pending already. The first page may not show
// them, since it has only the latest events with the dispositions that were asked for.
func (f *follower) watchPending(ctx context.Context, p *pipeline.Pipeline) error {
	query := f.query
	query.Dispositions, query.Limit = pendingDispositions, event.MaxPageSize
	var pending []event.Ref // newest first
	for more := true; more && len(pending) < maxWatched; more = query.Before != "" {
		page, err := p.ListEvents(ctx, query)
		if err != nil {
			return err
		}
		for _, e := range page.Events {
			pending = append(pending, e.Event)
		}
		query.Before = page.Next
	}
	slices.Reverse(pending)
	f.watched = pending
	return nil
}

// list prints the wanted events of one page, oldest first, and watches those that are pending.
func (f *follower) list(ctx context.Context, p *pipeline.Pipeline, query event.Query) (event.Page, error) {
	page, err := p.ListEvents(ctx, query)
	if err != nil {
		return page, err
	}
	for _, e := range slices.Backward(page.Events) {
		f.watched = slices.DeleteFunc(f.watched, func(ref event.Ref) bool { return ref == e.Event })
		if e.Waiting != nil {
			f.watched = append(f.watched[max(0, len(f.watched)+1-maxWatched):], e.Event)
		}
		if wanted := f.query.Dispositions; wanted != nil && (e.Outcome == nil || !slices.Contains(wanted, e.Outcome.Disposition)) {
			continue
		}
		if err := f.print(e, func(p *show.Page) { p.Event(e) }); err != nil {
			return page, err
		}
	}
	return page, nil
}
