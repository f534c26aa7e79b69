package service

import (
	"context"

	"github.com/tinyhumansai/tinyeventqueues/module/internal/fields"
)

func (r request) listDead(ctx context.Context) (any, error) {
	arg := fields.Parse(r.argument).Require("limit")
	limit, after := arg.Uint32("limit"), arg.String("after")
	if err := arg.Err(); err != nil {
		return nil, err
	}
	page, err := r.pipeline.ListDead(ctx, after, int(limit))
	page.Dead = list(page.Dead)
	for i := range page.Dead {
		page.Dead[i].Events = list(page.Dead[i].Events)
	}
	return page, err
}

func (r request) getDead(ctx context.Context) (any, error) {
	id, err := r.id()
	if err != nil {
		return nil, err
	}
	letter, err := r.pipeline.DeadLetter(ctx, id)
	letter.Events, letter.Turn.Events = list(letter.Events), list(letter.Turn.Events)
	return letter, err
}

func (r request) redrive(ctx context.Context) (any, error) {
	id, err := r.id()
	if err != nil {
		return nil, err
	}
	n, err := r.pipeline.Redrive(ctx, id)
	return map[string]bool{"redriven": n > 0}, err
}

// The bulk methods refuse unknown keys, since a misspelt "ids" would mean all.

func (r request) redriveAll(ctx context.Context) (any, error) {
	arg := fields.Parse(r.argument)
	ids := arg.Strings("ids")
	arg.RefuseOthers()
	n, err := 0, arg.Err()
	switch {
	case err != nil:
	case ids == nil:
		n, err = r.pipeline.RedriveAll(ctx)
	default:
		n, err = r.pipeline.Redrive(ctx, ids...)
	}
	return map[string]int{"redriven": n}, err
}

func (r request) purgeDead(ctx context.Context) (any, error) {
	arg := fields.Parse(r.argument)
	ids, all := arg.Strings("ids"), arg.Bool("all", false)
	if arg.RefuseOthers(); all == (ids != nil) {
		arg.Fail("", `needs either "ids" or "all": true`)
	}
	n, err := 0, arg.Err()
	switch {
	case err != nil:
	case all:
		n, err = r.pipeline.PurgeAll(ctx)
	default:
		n, err = r.pipeline.Purge(ctx, ids...)
	}
	return map[string]int{"purged": n}, err
}
