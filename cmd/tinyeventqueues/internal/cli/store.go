package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/internal/environment"
	"github.com/tinyhumansai/tinyeventqueues/internal/location"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// storageURL returns the URL that the flag or the environment gives, or "" for the default store.
func (a *app) storageURL() string { return open.URL(a.storageFlag) }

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
	var err error
	switch url := a.storageURL(); need {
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
	url := a.storageURL()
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

// A question is a call of a pipeline. It has the form of a method expression, such as
// (*pipeline.Pipeline).Stats.
type question[T any] func(*pipeline.Pipeline, context.Context) (T, error)

// ask puts a question to the store that the flags name. The pipeline that it opens has
// no host, and so delivers nothing.
func ask[T any](ctx context.Context, a *app, need open.Access, q question[T]) (answer T, err error) {
	a.console.Progress("Waiting for the store")
	err = a.withPipeline(ctx, need, pipeline.Options{}, func(p *pipeline.Pipeline) (err error) {
		answer, err = q(p, ctx)
		return err
	})
	return answer, err
}

// askAndPrint is [ask] for a command whose output is the answer.
func askAndPrint[T any](ctx context.Context, a *app, need open.Access, q question[T], draw func(*show.Page, T)) error {
	answer, err := ask(ctx, a, need, q)
	if err != nil {
		return err
	}
	return a.print(answer, func(p *show.Page) { draw(p, answer) })
}
