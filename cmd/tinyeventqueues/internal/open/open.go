// Package open gives a command its configuration, store and pipeline. It takes
// from the environment what the flags leave out.
package open

import (
	"cmp"
	"context"
	"os"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/internal/environment"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/backends"
)

// closeWait is how long turns in flight get to finish when a command stops.
const closeWait = 30 * time.Second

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

// Pipeline calls use with a pipeline on store, and then closes the pipeline.
func Pipeline(ctx context.Context, store storage.Store, options pipeline.Options, use func(*pipeline.Pipeline) error) error {
	options.Journal = cmp.Or(options.Journal, os.Getenv(environment.Journal))
	return run(ctx, store, options, use)
}

func run(ctx context.Context, store storage.Store, options pipeline.Options, use func(*pipeline.Pipeline) error) error {
	p, err := pipeline.Open(ctx, store, options)
	if err != nil {
		return err
	}
	err = use(p)
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeWait)
	defer cancel()
	return cmp.Or(err, p.Close(closing))
}
