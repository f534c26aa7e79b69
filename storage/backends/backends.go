// Package backends opens any storage backend by URL. It links them all, so a
// program that needs only one imports that one instead.
package backends

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/internal/location"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/file"
	"github.com/tinyhumansai/tinyeventqueues/storage/memory"
	"github.com/tinyhumansai/tinyeventqueues/storage/mongodb"
	"github.com/tinyhumansai/tinyeventqueues/storage/nats"
	"github.com/tinyhumansai/tinyeventqueues/storage/sqlite"
)

const choices = "use memory:, sqlite:PATH, file:DIR, mongodb://HOST, mongodb+srv://HOST, nats://HOST or tls://HOST"

// Open opens the store that url names. Every URL takes "?namespace=NAME", which
// is "default" if left out. No error repeats a password.
func Open(ctx context.Context, url string) (storage.Store, error) {
	if err := CheckScheme(url); err != nil {
		return nil, err
	}
	return byScheme[location.Scheme(url)].open(ctx, url)
}

// OpenReadOnly is [Open] for a caller that only reads. It creates nothing and
// changes no record: Commit fails with [storage.ErrReadOnly]. Where [Open] would
// have created a file or a stream, it fails with [storage.ErrNoStore].
func OpenReadOnly(ctx context.Context, url string) (storage.Store, error) {
	if err := CheckScheme(url); err != nil {
		return nil, err
	}
	return byScheme[location.Scheme(url)].openReadOnly(ctx, url)
}

// CheckScheme returns an error if no backend has the scheme of url. It opens nothing.
func CheckScheme(url string) error {
	switch scheme := location.Scheme(url); {
	case byScheme[scheme].open != nil:
		return nil
	case len(scheme) > 1 && strings.HasPrefix(url[len(scheme):], "://"):
		return fmt.Errorf("storage: unknown URL scheme %q; %s", scheme, choices)
	case len(scheme) > 1: // What precedes the colon may be a credential.
		return errors.New("storage: unknown URL scheme; " + choices)
	default: // One letter is a Windows drive.
		return errors.New("storage: the URL has no scheme; " + choices)
	}
}

type opener func(ctx context.Context, url string) (storage.Store, error)

type backend struct{ open, openReadOnly opener }

var byScheme = map[string]backend{
	"memory":      {adapt(memory.Open), adapt(memory.OpenReadOnly)},
	"sqlite":      {adapt(sqlite.Open), adapt(sqlite.OpenReadOnly)},
	"file":        {adapt(file.Open), adapt(file.OpenReadOnly)},
	"mongodb":     {adapt(mongodb.Open), adapt(mongodb.OpenReadOnly)},
	"mongodb+srv": {adapt(mongodb.Open), adapt(mongodb.OpenReadOnly)},
	"nats":        {adapt(nats.Open), adapt(nats.OpenReadOnly)},
	"tls":         {adapt(nats.Open), adapt(nats.OpenReadOnly)},
}

// adapt keeps a backend's nil pointer from becoming a Store that is not nil.
func adapt[S storage.Store](open func(context.Context, string) (S, error)) opener {
	return func(ctx context.Context, url string) (storage.Store, error) {
		store, err := open(ctx, url)
		if err != nil {
			return nil, err
		}
		return store, nil
	}
}
