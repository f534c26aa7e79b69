package open

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/tinyhumansai/tinyeventqueues/internal/location"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/backends"
)

// An Access says what a command may do to its store.
type Access int

// The values of an [Access]. Only a command that adds work may create a store, or a
// mistyped URL would pass for an empty one.
const (
	ReadOnly Access = iota
	MustExist
	MayCreate
)

// A MissingError says that a store's file or folder does not exist.
type MissingError struct{ Path string }

func (e *MissingError) Error() string { return "there is no store at " + e.Path }

// Store calls use with the store at url, and then closes it. Unless it may create
// the store, it returns [storage.ErrNoStore] for a place that holds none yet.
func Store(ctx context.Context, url string, need Access, use func(storage.Store) error) error {
	url, err := Resolve(url)
	if err != nil {
		return err
	}
	if path := location.OnDisk(url); need != MayCreate && path != "" {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			return &MissingError{Path: path}
		}
	}
	open := backends.Open
	switch need {
	case ReadOnly:
		open = backends.OpenReadOnly
	case MustExist:
		// Opening for writing reports any other trouble, or mends it.
		if err := Store(ctx, url, ReadOnly, func(storage.Store) error { return nil }); errors.Is(err, storage.ErrNoStore) {
			return err
		}
	case MayCreate:
	}
	store, err := open(ctx, url)
	if err != nil {
		return err
	}
	defer suspendBetweenCommits(store)()
	return errors.Join(use(store), store.Close())
}

// Ask is [Store] for a function that has a result.
func Ask[T any](ctx context.Context, url string, need Access, question func(context.Context, storage.Store) (T, error)) (answer T, err error) {
	err = Store(ctx, url, need, func(store storage.Store) (err error) {
		answer, err = question(ctx, store)
		return err
	})
	return answer, err
}

// Existing calls use with a pipeline on a namespace that has records. It returns
// [storage.ErrNoStore] for one that has none, which a pipeline would claim.
func Existing(ctx context.Context, url string, options pipeline.Options, use func(*pipeline.Pipeline) error) error {
	return Store(ctx, url, MustExist, func(store storage.Store) error {
		if isEmpty(ctx, store) {
			return storage.ErrNoStore
		}
		return Pipeline(ctx, store, options, use)
	})
}

// readTries is how often Reading tries, if other commands keep changing the store under it.
const readTries = 5

// Reading is like [Existing], for a function that only reads. If an instance is running,
// the pipeline passes the calls to it. Otherwise the pipeline answers from the store and
// writes nothing, and use is called again if the store changes meanwhile.
func Reading(ctx context.Context, url string, options pipeline.Options, use func(*pipeline.Pipeline) error) (err error) {
	for range readTries {
		owned := false
		err = Store(ctx, url, ReadOnly, func(store storage.Store) (err error) {
			if isEmpty(ctx, store) {
				return storage.ErrNoStore
			}
			if owned, err = pipeline.HasOwner(ctx, store); owned || err != nil {
				return err
			}
			unchanged := newOverlay(store)
			err = run(ctx, unchanged, options, use)
			return cmp.Or(unchanged.verify(ctx), err)
		})
		if owned && err == nil {
			return Store(ctx, url, MayCreate, func(store storage.Store) error { return run(ctx, store, options, use) })
		}
		if !errors.Is(err, errChanged) {
			break
		}
	}
	return err
}

// isEmpty reports whether store surely has no record.
func isEmpty(ctx context.Context, store storage.Store) bool {
	return store.Scan(ctx, "", func(string, []byte) error { return fs.ErrExist }) == nil
}
