package cli

import (
	"context"
	"io/fs"
	"log/slog"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

// completionWait is how long a shell is kept waiting for ids.
const completionWait = 2 * time.Second

// withPipeline calls use with a pipeline on the store that the flags name. It
// fills in what options lack from the flags and the environment.
func (a *app) withPipeline(ctx context.Context, need open.Presence, options pipeline.Options, use func(*pipeline.Pipeline) error) error {
	if options.Config == nil {
		cfg, err := a.config()
		if err != nil {
			return err
		}
		options.Config = &cfg
	}
	if options.Logger == nil {
		options.Logger = a.console.Logger(slog.LevelWarn)
	}
	url, err := open.URL(a.storageURL)
	if err != nil {
		return err
	}
	return open.Store(ctx, url, need, func(store storage.Store) error {
		if need == open.MustExist && isEmpty(ctx, store) {
			// Opening a pipeline would claim the namespace, which may be mistyped.
			a.console.Say("warning: nothing has been stored in this namespace")
			store = memory.New()
			defer store.Close()
		}
		return open.Pipeline(ctx, store, options, use)
	})
}

// isEmpty reports whether store surely has no record.
func isEmpty(ctx context.Context, store storage.Store) bool {
	return store.Scan(ctx, "", func(string, []byte) error { return fs.ErrExist }) == nil
}

// ask returns the answer of a pipeline that has no host, and so delivers nothing.
func ask[T any](ctx context.Context, a *app, need open.Presence, question func(*pipeline.Pipeline) (T, error)) (answer T, err error) {
	_, stop := a.console.Progress("Waiting for the store")
	defer stop()
	err = a.withPipeline(ctx, need, pipeline.Options{}, func(p *pipeline.Pipeline) (err error) {
		answer, err = question(p)
		return err
	})
	return answer, err
}
