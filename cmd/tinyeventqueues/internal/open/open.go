// Package open gives a command its settings files, store and pipeline. It takes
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

// Files returns the settings files to use, given those that the flags name.
func Files(flags config.Files) config.Files {
	flags.Attention = cmp.Or(flags.Attention, os.Getenv(environment.Attention))
	return flags
}

// URL returns the URL of the store that the user names, given the value of --storage.
// If the user names none it is empty, which stands for the default store.
func URL(flag string) string { return cmp.Or(flag, os.Getenv(environment.Storage)) }

// Resolve returns url, or the default store's if that is empty.
func Resolve(url string) (string, error) {
	if url == "" {
		return backends.DefaultURL()
	}
	return url, nil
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
