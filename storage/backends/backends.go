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
	switch scheme := location.Scheme(url); {
	case scheme == "memory":
		return opened(memory.Open(ctx, url))
	case scheme == "sqlite":
		return opened(sqlite.Open(ctx, url))
	case scheme == "file":
		return opened(file.Open(ctx, url))
	case scheme == "mongodb" || scheme == "mongodb+srv":
		return opened(mongodb.Open(ctx, scheme+url[len(scheme):]))
	case scheme == "nats" || scheme == "tls":
		return opened(nats.Open(ctx, scheme+url[len(scheme):]))
	case len(scheme) > 1 && strings.HasPrefix(url[len(scheme):], "://"):
		return nil, fmt.Errorf("storage: unknown URL scheme %q; %s", scheme, choices)
	case len(scheme) > 1: // What precedes the colon may be a credential.
		return nil, errors.New("storage: unknown URL scheme; " + choices)
	default: // One letter is a Windows drive.
		return nil, errors.New("storage: the URL has no scheme; " + choices)
	}
}

// opened keeps a nil pointer from becoming a Store that is not nil.
func opened[S storage.Store](s S, err error) (storage.Store, error) {
	if err != nil {
		return nil, err
	}
	return s, nil
}
