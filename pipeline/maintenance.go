package pipeline

import (
	"context"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// A Health is the result of a [Check].
type Health struct {
	Format   int      `json:"format"` // zero for an empty namespace
	Records  int      `json:"records"`
	Pending  uint64   `json:"pending"` // events
	Settled  uint64   `json:"settled"` // events that are remembered
	Problems []string `json:"problems,omitempty"`
}

// Check reads a whole namespace, changes nothing, and reports what is damaged.
// It works beside a running instance only while that is mostly idle.
func Check(ctx context.Context, store storage.Store) (Health, error) {
	health, err := owner.Check(ctx, store)
	return Health(health), err
}

// HasOwner reports whether an instance is running on the namespace and answers calls
// from other processes. It changes no record. If the last owner of a store on a
// server was killed, finding that out takes six seconds.
func HasOwner(ctx context.Context, store storage.Store) (bool, error) {
	return owner.HasOwner(ctx, store)
}

// Migrate moves a namespace that no instance is running on to an empty one,
// pending work and dedupe history included, and returns the number of records
// moved. The source has no events afterwards, and is refused with [ErrMoved] until
// [Reuse] is called on it or another namespace is moved or restored there.
//
// At no moment can both run, and one of them always has everything. If Migrate
// fails or is killed, call it again with the same stores.
func Migrate(ctx context.Context, from, to storage.Store) (int, error) {
	return MigrateNamed(ctx, from, to, "")
}

// MigrateNamed is [Migrate] with a name for the target, which the source's [ErrMoved]
// will give. The name is stored and shown, so it must hold no password.
func MigrateNamed(ctx context.Context, from, to storage.Store, name string) (int, error) {
	return owner.Migrate(ctx, from, to, name)
}

// Reuse makes a namespace that [Migrate] has moved away into a new, empty one. It
// refuses a namespace that holds anything else.
func Reuse(ctx context.Context, store storage.Store) error { return owner.Reuse(ctx, store) }
