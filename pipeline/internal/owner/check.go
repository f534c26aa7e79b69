package owner

import (
	"context"
	"errors"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner/lease"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/head"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// Health is the public pipeline.Health, which documents it.
type Health struct {
	Format, Records  int
	Pending, Settled uint64
	Problems         []string
}

// checkTries is how often Check starts again under an owner that commits.
const checkTries = 5

// Check reads a whole namespace, changes nothing, and reports what is damaged.
// It works beside a running instance only while that is mostly idle.
func Check(ctx context.Context, store storage.Store) (_ Health, err error) {
	defer failOnPanic(&err)
	compiled, err := shipped()
	if err != nil {
		return Health{}, err
	}
	if verifier, ok := store.(storage.Verifier); ok {
		if err := verifier.Verify(ctx); err != nil {
			return Health{}, storageError(err)
		}
	}
	reader := lease.New(store, lease.Options{Timeout: storeTimeout})
	e := engine.New(reader, compiled, engine.Options{})
	for range checkTries {
		var health Health
		health.Problems, err = reader.Inspect(ctx, func(ctx context.Context) ([]string, error) {
			stats, problems, err := e.Check(ctx)
			health.Pending, health.Settled = stats.Held.Total(), stats.Outcomes.Total()
			return problems, err
		})
		if errors.Is(err, storage.ErrConflict) {
			continue
		}
		if h, err := head.Read(ctx, store); err == nil { // A damaged head is among the problems.
			health.Format = h.StoredFormat()
		}
		if err == nil {
			health.Records, err = countRecords(ctx, store)
		}
		if err != nil {
			return Health{}, storageError(err)
		}
		return health, nil
	}
	return Health{}, storageError(errors.New("the namespace keeps changing: stop its owner, or check it when it is idle"))
}
