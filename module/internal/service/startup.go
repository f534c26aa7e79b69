package service

import (
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/tinyhumansai/tinyeventqueues/internal/panics"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
)

// A host never loads a module again once it has faulted, while storage that is away
// usually comes back. So the module is ready before its store is open. Until the
// store opens, it is tried in the background and by each call.

// openWait is how long a call waits for the store to open. The attempt goes on, under the
// backend's own limits, since a slow link or the upgrade of a large store may take longer.
const openWait = 4 * time.Second

// openInBackground tries the store, less and less often, until it opens or the
// service stops. Work that is stored must move even if nobody calls.
func (s *Service) openInBackground() {
	timer := s.current.Load().Timer
	for wait, failed := timer.MinInterval, false; ; wait, failed = min(2*wait, timer.MaxInterval), true {
		err := (<-s.attempt()).Err
		switch open := s.current.Load().pipeline != nil; {
		case s.life.Err() != nil:
			return
		case open && failed:
			s.log.Info("storage is available now")
			return
		case open:
			return
		case !failed:
			s.log.Warn("storage is unavailable, so calls fail until it is back", "error", err)
		}
		select {
		case <-time.After(wait):
		case <-s.life.Done():
		}
	}
}

// opened returns the current state, once it has a pipeline.
func (s *Service) opened() (*state, error) {
	if now := s.current.Load(); now.pipeline != nil {
		return now, nil
	}
	var err error
	select {
	case result := <-s.attempt():
		err = result.Err
	case <-time.After(openWait):
		err = fmt.Errorf("storage: not open after %v, and still being tried", openWait)
		if last := s.lastFailure.Load(); last != nil {
			err = fmt.Errorf("%w; the last attempt gave: %w", err, *last)
		}
	}
	if now := s.current.Load(); now.pipeline != nil { // Reinitialize may have opened another store.
		return now, nil
	}
	return nil, err
}

// attempt starts an attempt to open the store, or joins the one that is under way.
func (s *Service) attempt() <-chan singleflight.Result {
	return s.opening.DoChan("", func() (any, error) {
		err := s.openFirst()
		if err != nil {
			s.lastFailure.Store(&err)
		}
		return nil, err
	})
}

// openFirst does not hold s.changing while it connects, so that Reinitialize can
// choose another store meanwhile.
func (s *Service) openFirst() (err error) {
	defer panics.ToError(&err)
	if s.life.Err() != nil {
		return pipeline.ErrClosed
	}
	before := s.current.Load()
	if before.pipeline != nil {
		return nil
	}
	store, err := before.Storage.Open(s.life, s.peer, s.log)
	if err != nil {
		return err
	}
	s.changing.Lock()
	defer s.changing.Unlock()
	switch now := s.current.Load(); {
	case now.pipeline != nil:
		return store.Close()
	case s.life.Err() != nil:
		err = pipeline.ErrClosed
	default:
		err = s.openOn(s.life, store, now.Settings)
	}
	if err != nil {
		return errors.Join(err, store.Close())
	}
	return nil
}
