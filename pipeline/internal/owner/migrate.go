package owner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner/inbox"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner/lease"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/head"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// maxNameBytes keeps the head small, since it is a condition of each commit.
const maxNameBytes = 256

// Migrate moves a namespace to an empty one, as pipeline.MigrateNamed describes.
func Migrate(ctx context.Context, from, to storage.Store, name string) (int, error) {
	records, err := migrate(ctx, from, to, name[:min(len(name), maxNameBytes)])
	if err != nil {
		return 0, storageError(err)
	}
	return records, nil
}

func migrate(ctx context.Context, from, to storage.Store, name string) (records int, err error) {
	defer failOnPanic(&err)
	source, err := readNamespace(ctx, from)
	if err != nil {
		return 0, fmt.Errorf("the source: %w", err)
	}
	target, err := readNamespace(ctx, to)
	if err != nil {
		return 0, fmt.Errorf("the target: %w", err)
	}
	if err := checkMigration(source.head, target); err != nil {
		return 0, err
	}
	if !source.head.Moving {
		records, err = copyAndClose(ctx, source, target)
		if err != nil {
			return 0, err
		}
	}
	if target.head.Moving {
		if err := target.open(ctx); err != nil {
			return 0, err
		}
	}
	err = source.erase(ctx, func(string) bool { return true })
	if err == nil {
		// The head stays, so that whoever still has the old URL is told where to go.
		source.head.Owner, source.head.Root, source.head.MovedTo = head.Emptied, nil, name
		err = source.commit(ctx, nil)
	}
	if err != nil {
		return 0, fmt.Errorf("the target is complete, but emptying the source failed: %w", err)
	}
	return records, nil
}

// checkMigration allows a new migration to a vacant target, and the rest of one that
// was interrupted.
func checkMigration(source head.Head, target *closedNamespace) error {
	t := target.head
	// The target is an earlier try's if it has this namespace's root.
	resumed := !target.vacant() && !t.Same(source) && engine.SameNamespace(source.Root, t.Root) && (!t.Moving || t.Owner == "")
	switch {
	case !source.Exists():
		return errors.New("the source is empty")
	case source.Moving && source.Owner == "":
		return errors.New("the source is itself the target of an unfinished migration")
	case source.Moving && source.Owner != head.Emptying:
		return fmt.Errorf("the source: %w", source.Refusal())
	case source.Moving && !resumed:
		return errors.New("the source is part of an unfinished migration with another target")
	case !target.vacant() && (!resumed || !t.Moving && !source.Moving):
		return errNotEmpty
	}
	return nil
}

// copyAndClose fills the target, which nothing can run on yet, and then closes the
// source, provided that it has not changed meanwhile.
func copyAndClose(ctx context.Context, source, target *closedNamespace) (records int, err error) {
	if err := checkIdle(ctx, source.store, source.head); err != nil {
		return 0, err
	}
	err = target.fill(ctx, "", source.head, func(visit func(string, []byte) error) error {
		return source.store.Scan(ctx, "", func(key string, value []byte) error {
			if !inbox.IsRecord(key) {
				records++
			}
			return visit(key, value)
		})
	})
	if err != nil {
		return 0, err
	}
	source.head.Moving, source.head.Owner = true, head.Emptying
	err = source.commit(ctx, nil)
	if errors.Is(err, storage.ErrConflict) {
		return 0, errors.New("an instance ran on the source meanwhile: stop it, and migrate again")
	}
	return records, err
}

// checkIdle makes sure that the owner whom a head names is gone, as a standby would.
func checkIdle(ctx context.Context, store storage.Store, last head.Head) error {
	if last.Owner == "" || last.OwnerDied(store) {
		return nil
	}
	running := errors.New("an instance is running on the source: stop it first")
	if _, locks := store.(storage.Locker); locks {
		return running
	}
	for range lease.Probes {
		if notifier, ok := store.(storage.Notifier); ok {
			notify(ctx, notifier)
		}
		select {
		case <-time.After(probeEvery):
		case <-ctx.Done():
		}
		if h, err := head.Read(ctx, store); err != nil {
			return err
		} else if !h.Same(last) {
			return running
		}
	}
	return nil
}

// Reuse makes a namespace that has been moved away into an empty one.
func Reuse(ctx context.Context, store storage.Store) (err error) {
	defer failOnPanic(&err)
	n, err := readNamespace(ctx, store)
	switch {
	case err != nil:
	case n.head.Moved():
		err = n.erase(ctx, inbox.IsRecord)
		if err == nil {
			err = store.Commit(ctx, n.head.Delete())
		}
	case n.head.Moving:
		err = n.head.Refusal()
	case n.head.Exists():
		err = errors.New("this namespace has not been moved, so it stays as it is")
	}
	if err != nil {
		return storageError(err)
	}
	return nil
}
