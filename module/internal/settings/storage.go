package settings

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/internal/environment"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/backends"
	"github.com/tinyhumansai/tinyeventqueues/storage/host"
)

// Storage is a choice of store. The zero value is the host's well-known storage
// if it has one, and otherwise SQLite in the user's data directory.
type Storage struct {
	url    string
	route  host.Route
	routed bool
}

// storage chooses the blob's URL, then the host's storage, then the environment's URL.
func (b *initBlob) storage(getenv func(string) string) (Storage, error) {
	route, err := b.route()
	switch {
	case err != nil:
		return Storage{}, err
	case b.Storage != nil && *b.Storage == "":
		return Storage{}, errors.New("storage: must be a URL, such as sqlite:PATH")
	case b.Storage != nil:
		return Storage{url: *b.Storage}, nil
	case b.StorageCallback != nil || b.StorageAddress != nil:
		return Storage{route: route, routed: true}, nil
	}
	return Storage{url: getenv(environment.Storage)}, nil
}

// route returns the way to the host's storage, if the blob gives one.
func (b *initBlob) route() (host.Route, error) {
	switch address := b.StorageAddress; {
	case address != nil && b.StorageCallback != nil:
		return host.Route{}, errors.New("storage_address: cannot be given together with storage_callback")
	case b.StorageCallback != nil:
		return host.Callback(*b.StorageCallback)
	case address == nil:
		return host.Route{}, nil
	case address.Host == nil:
		return host.Route{}, errors.New("storage_address.host: is required")
	case address.ObjectRoot == nil:
		return host.Route{}, errors.New("storage_address.object_root: is required")
	default:
		return host.Address(*address.Host, *address.ObjectRoot)
	}
}

// Check returns an error for a URL that can never be opened.
func (s Storage) Check() error {
	if s.url == "" {
		return nil
	}
	return backends.CheckScheme(s.url)
}

// Open opens the store. If the host's storage is chosen and fails, nothing takes
// its place: a private store would mix the host's users.
func (s Storage) Open(ctx context.Context, peer *bus.Peer, log *slog.Logger) (storage.Store, error) {
	store, err := s.open(ctx, peer, log)
	if err != nil && !strings.HasPrefix(err.Error(), "storage: ") {
		err = fmt.Errorf("storage: %w", err)
	}
	return store, err
}

func (s Storage) open(ctx context.Context, peer *bus.Peer, log *slog.Logger) (storage.Store, error) {
	if s == (Storage{}) {
		owner, err := peer.NameOwner(ctx, host.Name)
		s.routed = owner != ""
		if err == nil && !s.routed {
			s.url, err = backends.DefaultURL()
			log.Info("no storage is configured, so the default is used", "url", s.url)
		}
		if err != nil {
			return nil, err
		}
	}
	if !s.routed {
		return backends.Open(ctx, s.url)
	}
	store, err := host.Open(ctx, peer, s.route)
	if err != nil {
		return nil, err
	}
	return store, nil
}
