package cli

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// completionWait is how long a shell is kept waiting for ids.
const completionWait = 2 * time.Second

// withPipeline calls use with a pipeline on the store that the flags name. It
// fills in what options lack from the flags and the environment.
func (a *app) withPipeline(ctx context.Context, need open.Access, options pipeline.Options, use func(*pipeline.Pipeline) error) error {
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
	switch need {
	case open.MayCreate:
		return open.Store(ctx, url, need, func(store storage.Store) error { return open.Pipeline(ctx, store, options, use) })
	case open.MustExist:
		err = open.Existing(ctx, url, options, use)
	case open.ReadOnly:
		err = open.Reading(ctx, url, options, use)
	}
	if !errors.Is(err, storage.ErrNoStore) {
		return err
	}
	a.console.Say("warning: nothing has been stored in this namespace")
	return open.Empty(ctx, options, use)
}

// ask returns the answer of a pipeline that has no host, and so delivers nothing.
func ask[T any](ctx context.Context, a *app, need open.Access, question func(*pipeline.Pipeline) (T, error)) (answer T, err error) {
	_, stop := a.console.Progress("Waiting for the store")
	defer stop()
	err = a.withPipeline(ctx, need, pipeline.Options{}, func(p *pipeline.Pipeline) (err error) {
		answer, err = question(p)
		return err
	})
	return answer, err
}
