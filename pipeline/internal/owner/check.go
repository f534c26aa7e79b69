package owner

import (
	"context"
	"errors"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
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
	e := engine.New(store, compiled, engine.Options{Timeout: storeTimeout})
	for range checkTries {
		stats, problems, err := e.Check(ctx)
		if errors.Is(err, storage.ErrConflict) {
			continue
		}
		health := Health{Pending: stats.Held.Total(), Settled: stats.Outcomes.Total(), Problems: problems}
		if h, err := head.Read(ctx, store); err == nil { // A damaged head is among the problems.
			health.Format = h.StoredFormat()
		}
		if err == nil {
			err = store.Scan(ctx, "", func(string, []byte) error {
				health.Records++
				return nil
			})
		}
		if err != nil {
			return Health{}, storageError(err)
		}
		return health, nil
	}
	return Health{}, storageError(errors.New("the namespace keeps changing: stop its owner, or check it when it is idle"))
}
