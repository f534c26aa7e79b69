package owner

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/backupfile"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner/inbox"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/head"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// Backup writes a namespace to w, as pipeline.Backup describes.
func Backup(ctx context.Context, store storage.Store, w io.Writer) (accepted uint64, err error) {
	defer failOnPanic(&err)
	var finder head.Finder
	var writeErr error
	file, empty := backupfile.NewWriter(w), true
	err = snapshot(ctx, store, func(key string, value []byte) error {
		if inbox.IsRecord(key) {
			return nil
		}
		empty, writeErr = false, file.Add(key, value)
		return errors.Join(writeErr, finder.Add(key, value))
	})
	switch {
	case writeErr != nil:
		return 0, writeErr
	case err != nil:
		return 0, storageError(err)
	case empty:
		return 0, storageError(storage.ErrNoStore)
	}
	h, err := usableHead(&finder)
	if err != nil {
		return 0, storageError(err)
	}
	return engine.Accepted(h.Root), file.Finish()
}

// snapshot visits a namespace as it was after one commit.
func snapshot(ctx context.Context, store storage.Store, visit func(key string, value []byte) error) error {
	if snapshotter, ok := store.(storage.Snapshotter); ok {
		return snapshotter.Snapshot(ctx, head.Key, visit)
	}
	before, err := head.Read(ctx, store)
	if err != nil {
		return err
	}
	if err := store.Scan(ctx, "", visit); err != nil {
		return err
	}
	after, err := head.Read(ctx, store)
	if err == nil && !after.Same(before) {
		return errors.New("the namespace changed meanwhile, and its backend takes no snapshots: stop its owner first")
	}
	return err
}

// usableHead returns the head that was found, if an instance could run under it.
func usableHead(finder *head.Finder) (head.Head, error) {
	h, err := finder.Head()
	if err != nil {
		return h, err
	}
	return h, h.Refusal()
}

// VerifyBackup reads a whole backup, and returns the head of its namespace.
func VerifyBackup(ctx context.Context, r io.Reader) (head.Head, error) {
	var finder head.Finder
	err := backupfile.Read(r, func(key string, value []byte) error {
		return errors.Join(ctx.Err(), finder.Add(key, value))
	})
	if err != nil {
		return head.Head{}, err
	}
	h, err := usableHead(&finder)
	if err != nil {
		return h, fmt.Errorf("the namespace in the backup: %w", err)
	}
	return h, nil
}

// Restore fills an empty namespace from a backup, as pipeline.Restore describes.
func Restore(ctx context.Context, r io.ReadSeeker, to storage.Store) (accepted uint64, err error) {
	defer failOnPanic(&err)
	if _, err := r.Seek(0, io.SeekStart); err != nil {
		return 0, err
	}
	source, err := VerifyBackup(ctx, r)
	if err != nil {
		return 0, err
	}
	if _, err := r.Seek(0, io.SeekStart); err != nil {
		return 0, err
	}
	target, err := claimTarget(ctx, to)
	if err == nil {
		err = target.fill(ctx, head.Restoring, source, func(visit func(string, []byte) error) error { return backupfile.Read(r, visit) })
	}
	if err == nil {
		err = target.open(ctx)
	}
	if err != nil {
		return 0, storageError(err)
	}
	return engine.Accepted(source.Root), nil
}

// claimTarget returns a namespace that a restore or a repair may fill. An unfinished
// one of either can be overwritten, since its source has not changed.
func claimTarget(ctx context.Context, store storage.Store) (*closedNamespace, error) {
	target, err := readNamespace(ctx, store)
	if err != nil {
		return nil, fmt.Errorf("the target: %w", err)
	}
	if h := target.head; target.vacant() || h.Moving && (h.Owner == head.Restoring || h.Owner == head.Salvaging) {
		return target, nil
	}
	return nil, errNotEmpty
}
