package settings

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/internal/environment"
	"github.com/tinyhumansai/tinyeventqueues/module/internal/fields"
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

func readStorage(root *fields.Object, getenv func(string) string) Storage {
	url, callback, address := root.String("storage"), root.String("storage_callback"), root.Object("storage_address")
	var s Storage
	var err error
	if root.Raw("storage_callback") != nil {
		s.routed = true
		if s.route, err = host.Callback(callback); err != nil {
			root.Fail("storage_callback", strings.TrimPrefix(err.Error(), "storage_callback "))
		}
	}
	if root.Raw("storage_address") != nil {
		if s.routed {
			root.Fail("storage_address", "cannot be given together with storage_callback")
		}
		s.routed = true
		s.route, err = host.Address(address.String("host"), address.String("object_root"))
		address.RefuseOthers()
		if address.Require("host", "object_root"); err != nil {
			address.Fail("", err.Error())
		}
	}
	switch {
	case url != "":
		return Storage{url: url}
	case root.Raw("storage") != nil:
		root.Fail("storage", "must be a URL, such as sqlite:PATH")
	case !s.routed:
		s.url = getenv(environment.Storage)
	}
	return s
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
		if s.routed = owner != ""; err == nil && !s.routed {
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
