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

	"golang.org/x/sync/singleflight"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/bus/abi"
	"github.com/tinyhumansai/tinyeventqueues/module/internal/openhuman"
	"github.com/tinyhumansai/tinyeventqueues/module/internal/settings"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/host"
)

// handOverTime is how long a replaced pipeline waits for its deliveries.
const handOverTime = time.Second

// A Service is the module from one init to its shutdown. It is an [abi.Service].
type Service struct {
	getenv func(string) string
	log    *slog.Logger
	peer   *bus.Peer

	changing sync.Mutex // held to replace current
	current  atomic.Pointer[state]

	life        context.Context // ends when Stop begins
	stop        context.CancelFunc
	opening     singleflight.Group
	lastFailure atomic.Pointer[error] // of an attempt to open the store
	background  sync.WaitGroup
}

// A state is a pipeline and what it runs on. It is replaced, and never changed.
// It has only its settings until the store has first opened.
type state struct {
	settings.Settings
	store    storage.Store
	pipeline *pipeline.Pipeline
	takeover *openhuman.Takeover // nil unless the store is the host's
}

// closePipeline leaves the store open.
func (s *state) closePipeline(ctx context.Context) error {
	if s.takeover != nil {
		defer s.takeover.Stop()
	}
	return s.pipeline.Close(ctx)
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

// Start serves the methods on peer, and begins to open the storage. It fails only
// for a storage URL that can never be opened.
func (s *Service) Start(_ context.Context, peer *bus.Peer) error {
	if err := s.current.Load().Storage.Check(); err != nil {
		return err
	}
	s.peer = peer
	s.life, s.stop = context.WithCancel(context.Background())
	s.background.Go(s.openInBackground)
	peer.Export(Path, Name, s.methods())
	return nil
}

// open opens a store and a pipeline on it, and makes them the current ones.
func (s *Service) open(ctx context.Context, with settings.Settings) error {
	store, err := with.Storage.Open(ctx, s.peer, s.log)
	if err != nil {
		return err
	}
	if err := s.openOn(ctx, store, with); err != nil {
		return errors.Join(err, store.Close())
	}
	return nil
}

func (s *Service) openOn(ctx context.Context, store storage.Store, with settings.Settings) error {
	var takeover *openhuman.Takeover
	var intercept func(context.Context, ...event.Event) ([]event.IngestResult, error)
	watched := store
	if hosts, ok := store.(*host.Store); ok {
		takeover = openhuman.NewTakeover(hosts, with.Config.Pipeline, s.log)
		watched, intercept = takeover.Store(), takeover.Ingest
	}
	p, err := pipeline.Open(ctx, watched, pipeline.Options{
		Config:  new(withCallbackLimit(with.Config)),
		Host:    callbacks{s.peer},
		Watch:   with.Files,
		Timer:   with.Timer,
		Journal: with.Journal,
		Logger:  s.log,

		InterceptIngest: intercept,
	})
	if err != nil {
		return err
	}
	if takeover != nil {
		takeover.Start(p)
	}
	s.current.Store(&state{with, store, p, takeover})
	return nil
}

// Reinitialize applies a new blob. A change of storage, timer, journal or watched
// file needs a new pipeline.
func (s *Service) Reinitialize(ctx context.Context, blob []byte) error {
	with, err := settings.Read(blob, s.getenv)
	if err != nil {
		return fmt.Errorf("%w: %w", abi.ErrBadConfig, err)
	}
	s.changing.Lock()
	defer s.changing.Unlock()
	switch old := s.current.Load(); {
	case ctx.Err() != nil: // An attempt to open the store took all the time.
		return ctx.Err()
	case old.pipeline == nil && with.Storage == old.Storage:
		s.current.Store(&state{Settings: with})
		return nil
	case old.pipeline == nil:
		return s.open(ctx, with)
	case with.Storage != old.Storage:
		if err := s.open(ctx, with); err != nil {
			return err
		}
		s.retire(ctx, old)
		if err := old.store.Close(); err != nil {
			s.log.Warn("the replaced store did not close cleanly", "error", err)
		}
		return nil
	case with.Timer != old.Timer || with.Journal != old.Journal || with.Files != old.Files:
		// A store handle serves one pipeline at a time, so the old one has to go
		// first. It stays if the store is in no state to take another.
		if _, err := old.store.Get(ctx, "probe"); err != nil && !errors.Is(err, storage.ErrNotFound) {
			return fmt.Errorf("storage: %w", err)
		}
		s.retire(ctx, old)
		return s.openOn(ctx, old.store, with)
	}
	return s.reconfigure(ctx, with)
}

func (s *Service) retire(ctx context.Context, old *state) {
	ctx, cancel := context.WithTimeout(ctx, handOverTime)
	defer cancel()
	if err := old.closePipeline(ctx); err != nil {
		s.log.Warn("the replaced pipeline did not close cleanly", "error", err)
	}
}

// awaitSuccessor returns once a closed pipeline has been replaced. If Reinitialize closed
// it and then failed to open the next one, awaitSuccessor tries that again.
func (s *Service) awaitSuccessor(ctx context.Context, closed *pipeline.Pipeline) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	switch now := s.current.Load(); {
	case s.life.Err() != nil:
		return pipeline.ErrClosed
	case now.pipeline == closed:
		with := now.Settings
		with.Config = closed.Config() // It has what the method Configure changed.
		return s.openOn(ctx, now.store, with)
	}
	return nil
}

// reconfigure gives the running pipeline a new configuration. The caller holds
// s.changing.
func (s *Service) reconfigure(ctx context.Context, with settings.Settings) error {
	next := *s.current.Load()
	next.Settings = with
	if err := next.pipeline.Configure(ctx, withCallbackLimit(with.Config)); err != nil {
		return err
	}
	s.current.Store(&next)
	return nil
}

// Stop closes the pipeline and its store.
func (s *Service) Stop(ctx context.Context) error {
	s.stop()
	s.background.Wait()
	<-s.attempt() // One that a call began may have a store to close.
	s.changing.Lock()
	defer s.changing.Unlock()
	last := s.current.Load()
	if last.pipeline == nil {
		return nil
	}
	err := last.closePipeline(ctx)
	// The host's storage stops answering before shutdown, and nothing depends on a
	// last commit: the next start takes over as it would after a crash.
	if errors.Is(err, bus.ErrClosed) {
		err = nil
	}
	return errors.Join(err, last.store.Close())
}
