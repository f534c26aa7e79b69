// Package service puts a pipeline on the bus: its methods for callers, and the
// host's callbacks for the pipeline. It runs on any [bus.Peer], so tests can drive
// it without the library.
package service

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/bus/abi"
	"github.com/tinyhumansai/tinyeventqueues/module/internal/settings"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

const (
	// startTime leaves time to log the cause before a host gives up, at 5 s.
	startTime = 4 * time.Second
	// handOverTime is how long a replaced pipeline waits for its deliveries.
	handOverTime = time.Second
)

// A Service is one life of the module. It is an [abi.Service].
type Service struct {
	getenv func(string) string
	log    *slog.Logger
	peer   *bus.Peer

	changing sync.Mutex // held to replace current
	current  atomic.Pointer[state]
}

// A state is a pipeline and what it runs on. It is replaced, and never changed.
type state struct {
	settings.Settings
	store    storage.Store
	pipeline *pipeline.Pipeline
}

// New checks an init blob and the environment, and starts nothing.
func New(blob []byte, getenv func(string) string, log *slog.Logger) (*Service, error) {
	read, err := settings.Read(blob, getenv)
	if err != nil {
		return nil, err
	}
	s := &Service{getenv: getenv, log: log}
	s.current.Store(&state{Settings: read})
	return s, nil
}

// Start opens the storage and the pipeline, and serves the methods on peer. It
// does not wait for what is stored to load.
func (s *Service) Start(ctx context.Context, peer *bus.Peer) error {
	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	s.peer = peer
	first, err := s.open(ctx, s.current.Load().Settings, nil)
	if err != nil {
		return err
	}
	s.current.Store(first)
	peer.Export(Path, Name, s.methods())
	return nil
}

// open starts a pipeline, on store if that is not nil.
func (s *Service) open(ctx context.Context, with settings.Settings, store storage.Store) (_ *state, err error) {
	next := &state{Settings: with, store: store}
	if store == nil {
		if next.store, err = with.Storage.Open(ctx, s.peer, s.log); err != nil {
			return nil, err
		}
	}
	next.pipeline, err = pipeline.Open(ctx, next.store, pipeline.Options{
		Config:  new(with.Config.Clone()),
		Host:    callbacks{s.peer},
		Timer:   with.Timer,
		Journal: with.Journal,
		Logger:  s.log,
	})
	if err != nil && store == nil {
		err = errors.Join(err, next.store.Close())
	}
	return next, err
}

// Reinitialize applies a new blob. A change of storage or timer needs a new
// pipeline, and the old one runs until that has opened.
func (s *Service) Reinitialize(ctx context.Context, blob []byte) error {
	with, err := settings.Read(blob, s.getenv)
	if err != nil {
		return fmt.Errorf("%w: %w", abi.ErrBadConfig, err)
	}
	s.changing.Lock()
	defer s.changing.Unlock()
	old := s.current.Load()
	var kept storage.Store
	if with.Storage == old.Storage {
		if with.Timer == old.Timer && with.Journal == old.Journal {
			return s.reconfigure(ctx, with)
		}
		kept = old.store
	}
	next, err := s.open(ctx, with, kept)
	if err != nil {
		return err
	}
	s.current.Store(next)

	ctx, cancel := context.WithTimeout(ctx, handOverTime)
	defer cancel()
	if err = old.pipeline.Close(ctx); kept == nil {
		err = errors.Join(err, old.store.Close())
	}
	if err != nil {
		s.log.Warn("the replaced pipeline did not close cleanly", "error", err)
	}
	return nil
}

// reconfigure gives the running pipeline a new configuration. The caller holds
// s.changing.
func (s *Service) reconfigure(ctx context.Context, with settings.Settings) error {
	next := *s.current.Load()
	next.Settings = with
	if err := next.pipeline.Configure(ctx, with.Config.Clone()); err != nil {
		return err
	}
	s.current.Store(&next)
	return nil
}

// Stop closes the pipeline and its store.
func (s *Service) Stop(ctx context.Context) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	last := s.current.Load()
	err := last.pipeline.Close(ctx)
	// The host's storage stops answering before shutdown, and nothing depends on a
	// last commit: the next start takes over as it would after a crash.
	if errors.Is(err, bus.ErrClosed) {
		err = nil
	}
	return errors.Join(err, last.store.Close())
}
