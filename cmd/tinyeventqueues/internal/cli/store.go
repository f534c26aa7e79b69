package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/backends"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
)

const (
	envStorage   = "TINYEVENTQUEUES_STORAGE"
	envAttention = "TINYEVENTQUEUES_ATTENTION"
	envJournal   = "TINYEVENTQUEUES_JOURNAL"

	// closeWait is how long turns in flight get to finish when a command stops.
	closeWait = 30 * time.Second
	// completionWait is how long a shell is kept waiting for ids.
	completionWait = 2 * time.Second
)

// A presence says whether a command may create its store. One that only looks
// or repairs may not, or a mistyped path would pass for an empty store.
type presence bool

const (
	mustExist presence = true
	mayCreate presence = false
)

// url returns the URL of the store to use.
func (a *app) url() (string, error) {
	if url := cmp.Or(a.storageURL, os.Getenv(envStorage)); url != "" {
		return url, nil
	}
	return backends.DefaultURL()
}

// withStore calls use with the store at url.
func withStore(ctx context.Context, url string, need presence, use func(storage.Store) error) error {
	if path := localPath(url); need == mustExist && path != "" {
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

var localURL = regexp.MustCompile(`(?s)^(?i:sqlite|file):(?://)?(?:/([A-Za-z]:.*?)|(.*?))(?:\?[A-Za-z_]+=[^/\\?]*)?$`)

// localPath returns the file or folder that url names, if it names one.
func localPath(url string) string {
	match := localURL.FindStringSubmatch(url)
	if match == nil {
		return ""
	}
	path := match[1] + match[2]
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path)+"/", "~/"); ok {
		home, _ := os.UserHomeDir() // opening the store reports this
		return filepath.Join(home, rest)
	}
	return path
}

// withPipeline calls use with a pipeline on the store that the flags name. It
// fills in what options lack from the flags and the environment.
func (a *app) withPipeline(ctx context.Context, need presence, options pipeline.Options, use func(*pipeline.Pipeline) error) error {
	if options.Config == nil {
		cfg, err := a.config()
		if err != nil {
			return err
		}
		options.Config = &cfg
	}
	options.Journal = cmp.Or(options.Journal, os.Getenv(envJournal))
	options.Logger = slog.New(slog.NewTextHandler(a.console, &slog.HandlerOptions{Level: slog.LevelWarn}))
	url, err := a.url()
	if err != nil {
		return err
	}
	return withStore(ctx, url, need, func(store storage.Store) error {
		if need == mustExist && isEmpty(ctx, store) {
			// Opening a pipeline would claim the namespace, which may be mistyped.
			a.console.Say("warning: nothing has been stored in this namespace")
			store = memory.New()
			defer store.Close()
		}
		p, err := pipeline.Open(ctx, store, options)
		if err != nil {
			return err
		}
		err = use(p)
		closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeWait)
		defer cancel()
		return cmp.Or(err, p.Close(closing))
	})
}

// isEmpty reports whether store surely has no record.
func isEmpty(ctx context.Context, store storage.Store) bool {
	return store.Scan(ctx, "", func(string, []byte) error { return fs.ErrExist }) == nil
}

// ask returns the answer of a pipeline that has no host, and so delivers nothing.
func ask[T any](ctx context.Context, a *app, need presence, question func(*pipeline.Pipeline) (T, error)) (answer T, err error) {
	_, stop := a.console.Progress("Waiting for the store")
	defer stop()
	err = a.withPipeline(ctx, need, pipeline.Options{}, func(p *pipeline.Pipeline) (err error) {
		answer, err = question(p)
		return err
	})
	return answer, err
}

func inMemory(url string) bool { return strings.HasPrefix(strings.ToLower(url), "memory:") }
