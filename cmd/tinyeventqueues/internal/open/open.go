// Package open gives a command its configuration, store and pipeline. It takes
// from the environment what the flags leave out.
package open

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/internal/environment"
	"github.com/tinyhumansai/tinyeventqueues/internal/location"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/backends"
)

// closeWait is how long turns in flight get to finish when a command stops.
const closeWait = 30 * time.Second

// A Presence says whether a command may create its store. One that only looks
// or repairs may not, or a mistyped path would pass for an empty store.
type Presence bool

// The values of a [Presence].
const (
	MustExist Presence = true
	MayCreate Presence = false
)

// Config loads the configuration from files.
func Config(files config.Files) (config.Config, error) {
	files.Attention = cmp.Or(files.Attention, os.Getenv(environment.Attention))
	return config.Load(files)
}

// URL returns the URL of the store to use, given the value of --storage.
func URL(flag string) (string, error) {
	if url := cmp.Or(flag, os.Getenv(environment.Storage)); url != "" {
		return url, nil
	}
	return backends.DefaultURL()
}

// Store calls use with the store at url, and then closes it.
func Store(ctx context.Context, url string, need Presence, use func(storage.Store) error) error {
	if path := location.OnDisk(url); need == MustExist && path != "" {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("there is no store at %s", path)
		}
	}
	store, err := backends.Open(ctx, url)
	if err != nil {
		return err
	}
	return errors.Join(use(store), store.Close())
}

// Pipeline calls use with a pipeline on store, and then closes the pipeline.
func Pipeline(ctx context.Context, store storage.Store, options pipeline.Options, use func(*pipeline.Pipeline) error) error {
	options.Journal = cmp.Or(options.Journal, os.Getenv(environment.Journal))
	p, err := pipeline.Open(ctx, store, options)
	if err != nil {
		return err
	}
	err = use(p)
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeWait)
	defer cancel()
	return cmp.Or(err, p.Close(closing))
}
