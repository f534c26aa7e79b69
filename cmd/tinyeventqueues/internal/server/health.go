package server

import (
	"context"
	"net/http"
	"sync"
	"time"
)

const (
	// probeTime is how long the pipeline gets to show that it is ready.
	probeTime = 3 * time.Second
	// probeEvery bounds what strangers can make the store do by asking for /readyz.
	probeEvery = time.Second
)

// readiness remembers the last probe of the pipeline.
type readiness struct {
	mu       sync.Mutex
	probedAt time.Time
	err      error
}

// serveHealth says that the process is alive. A restart would not mend a store, so it asks none.
func (s *Server) serveHealth(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
}

// serveReadiness says whether webhooks can be stored. A standby can store them too.
func (s *Server) serveReadiness(w http.ResponseWriter, r *http.Request) {
	if s.probe(r.Context()) != nil {
		refuse(w, refusal{http.StatusServiceUnavailable, "the store is not available"})
		return
	}
	role := "owner"
	if s.options.Pipeline.StandingBy() {
		role = "standby"
	}
	writeJSON(w, http.StatusOK, map[string]string{"status": "ready", "role": role})
}

// probe ingests no events, which takes the path of a webhook as far as the owner's loop.
func (s *Server) probe(ctx context.Context) error {
	s.ready.mu.Lock()
	defer s.ready.mu.Unlock()
	if time.Since(s.ready.probedAt) >= probeEvery {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeTime)
		defer cancel()
		_, s.ready.err = s.options.Pipeline.Ingest(ctx)
		s.ready.probedAt = time.Now()
	}
	return s.ready.err
}
