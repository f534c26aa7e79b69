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
func Config(files config.Files) (config.Config, error) { return config.Load(Files(files)) }

// Files returns the settings files to use, given those that the flags name.
func Files(flags config.Files) config.Files {
	flags.Attention = cmp.Or(flags.Attention, os.Getenv(environment.Attention))
	return flags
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
