package engine

import (
	"context"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner/lease"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// These join an engine to its lease for the tests, as the live loop does.

func (e *Engine) Acquire(ctx context.Context, claim lease.Claim) (lease.Role, error) {
	return e.namespace.(*lease.Lease).Acquire(ctx, claim, e.Load)
}

func (e *Engine) Release(ctx context.Context) (settled []Settled, err error) {
	err = e.namespace.(*lease.Lease).Release(func() (err error) {
		settled, err = e.Unload(ctx)
		return err
	})
	return settled, err
}

func checkStore(store storage.Store, p *policy.Policy) ([]string, error) {
	reader := lease.New(store, lease.Options{})
	return reader.Inspect(context.Background(), func(ctx context.Context) ([]string, error) {
		_, problems, err := New(reader, p, Options{}).Check(ctx)
		return problems, err
	})
}
