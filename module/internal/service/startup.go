package service

import (
	"context"
	"fmt"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline"
)

// A host never loads a module again once it has faulted, while storage that is away
// usually comes back. So the module is ready before its store is open. Until the
// store opens, it is tried in the background and by each call.

// openTime bounds one attempt to open the store, and so how long a call waits to fail.
const openTime = 4 * time.Second

// openInBackground tries the store, less and less often, until it opens or the
// service stops. Work that is stored must move even if nobody calls.
func (s *Service) openInBackground() {
	timer := s.current.Load().Timer
	for wait, failed := timer.MinInterval, false; ; wait, failed = min(2*wait, timer.MaxInterval), true {
		_, err := s.opened()
		switch {
		case s.life.Err() != nil:
			return
		case err == nil && failed:
			s.log.Info("storage is available now")
			return
		case err == nil:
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

// opened returns the current state, once it has a pipeline. If the store has yet
// to open, the callers of the moment share one attempt.
func (s *Service) opened() (*state, error) {
	if now := s.current.Load(); now.pipeline != nil {
		return now, nil
	}
	_, err, _ := s.opening.Do("", func() (any, error) { return nil, s.openFirst() })
	return s.current.Load(), err
}

func (s *Service) openFirst() (err error) {
	// In the background, a driver's panic would end the host. Its value might hold a password.
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("storage: a panic of type %T", value)
		}
	}()
	s.changing.Lock()
	defer s.changing.Unlock()
	now := s.current.Load()
	switch {
	case s.life.Err() != nil:
		return pipeline.ErrClosed
	case now.pipeline != nil:
		return nil
	}
	ctx, cancel := context.WithTimeout(s.life, openTime)
	defer cancel()
	return s.open(ctx, now.Settings)
}
