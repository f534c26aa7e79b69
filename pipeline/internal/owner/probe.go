package owner

import (
	"context"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner/lease"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/head"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// HasOwner reports whether an instance owns the namespace and can be called. It
// probes as a standby does, but changes no record and never takes over.
func HasOwner(ctx context.Context, store storage.Store) (_ bool, err error) {
	defer failOnPanic(&err)
	first, err := head.Read(ctx, store)
	if err == nil {
		err = first.Refusal()
	}
	if err != nil {
		return false, storageError(err)
	}
	notifier, shared := store.(storage.Notifier)
	if !shared || first.Owner == "" || first.OwnerDied(store) {
		return false, nil
	}
	for deadline := time.Now().Add(lease.Probes * probeEvery); time.Now().Before(deadline); {
		if reached := notifier.Notify(ctx) == nil; !reached {
			return false, ctx.Err()
		}
		time.Sleep(lookEvery)
		latest, err := head.Read(ctx, store)
		if err != nil {
			return false, storageError(err)
		}
		if !latest.Same(first) {
			return latest.Owner != "", nil
		}
	}
	return false, nil
}
