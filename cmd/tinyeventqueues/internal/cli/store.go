package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/internal/environment"
	"github.com/tinyhumansai/tinyeventqueues/internal/location"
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
	if errors.Is(err, storage.ErrNoStore) {
		return fmt.Errorf("nothing has been stored in this namespace\n%s", waysToAStore)
	}
	if errors.As(err, new(*open.MissingError)) {
		return fmt.Errorf("%w\n%s", err, waysToAStore)
	}
	return err
}

// waysToAStore follows the error of a command that finds no store.
const waysToAStore = `Give --storage, or set ` + environment.Storage + `, to the store that your agent uses. "run" and "ingest" start a new one.
No command can open the store inside OpenHuman. There, call the module's methods on the bus, such as AddSilence and Stats.
Or quiet a source with a rule in the file that ` + environment.Attention + ` names, and see what happened in the journal.`

// createIfNamed is the access of a command that leaves something for a running agent. A
// store that the user names may be one that the agent has yet to open. A default store
// that does not exist is one that no agent uses.
func (a *app) createIfNamed() open.Access {
	url := cmp.Or(a.storageURL, os.Getenv(environment.Storage))
	if url == "" {
		return open.MustExist
	}
	if path := location.OnDisk(url); path != "" {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			a.console.Say("warning: starting a new store at %s; no agent has used it yet", path)
		}
	}
	return open.MayCreate
}

// ask calls question on the store that the flags name, and returns its answer. The
// pipeline that it opens has no host, and so delivers nothing.
func ask[T any](ctx context.Context, a *app, need open.Access, question func(*pipeline.Pipeline) (T, error)) (answer T, err error) {
	_, stop := a.console.Progress("Waiting for the store")
	defer stop()
	err = a.withPipeline(ctx, need, pipeline.Options{}, func(p *pipeline.Pipeline) (err error) {
		answer, err = question(p)
		return err
	})
	return answer, err
}
