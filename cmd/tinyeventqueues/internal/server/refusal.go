package server

import (
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"
)

// retryAfterSeconds is how long a sender is asked to wait after a 503.
const retryAfterSeconds = "5"

// A refusal is an error with the status that answers it. Its text goes to the client.
type refusal struct {
	status int
	why    string
}

func (r refusal) Error() string { return r.why }

// refusalFor takes an error that is not a refusal already for one that may pass.
func refusalFor(err error) refusal {
	if r, ok := errors.AsType[refusal](err); ok {
		return r
	}
	return refusal{http.StatusServiceUnavailable, err.Error()}
}

func refuse(w http.ResponseWriter, r refusal) {
	// To keep the connection, net/http would read the rest of the body before it answered.
	w.Header().Set("Connection", "close")
	switch r.status {
	case http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", retryAfterSeconds)
	case http.StatusMethodNotAllowed:
		w.Header().Set("Allow", http.MethodPost)
	}
	writeJSON(w, r.status, map[string]string{"error": r.why})
}

func writeJSON(w http.ResponseWriter, status int, fields map[string]string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(fields) // A client that has left needs no answer.
}

// warnEvery is how often one warning is repeated.
const warnEvery = time.Minute

// warnings logs each kind of trouble once a minute, so that strangers cannot fill the log.
type warnings struct {
	logger *slog.Logger

	mu   sync.Mutex
	last map[trouble]time.Time
}

// A trouble is a kind of warning. Neither field comes from a request, so there are few.
type trouble struct {
	hook   string
	status int
}

func (w *warnings) warn(kind trouble, message, why string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Since(w.last[kind]) < warnEvery {
		return
	}
	if w.last == nil {
		w.last = map[trouble]time.Time{}
	}
	w.last[kind] = time.Now()
	w.logger.Warn(message, "hook", kind.hook, "status", kind.status, "why", why)
}
