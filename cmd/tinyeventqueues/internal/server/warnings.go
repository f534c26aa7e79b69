package server

import (
	"log/slog"
	"sync"
	"time"
)

// warnEvery is how often one warning is repeated.
const warnEvery = time.Minute

// warnings logs each kind of trouble once a minute, so that strangers cannot fill the log.
type warnings struct {
	logger *slog.Logger

	mu   sync.Mutex
	last map[warningKind]time.Time
}

// A warningKind groups the warnings that count as repeats. Neither field comes from a
// request, so there are few kinds.
type warningKind struct {
	hook   string
	status int
}

func (w *warnings) warn(kind warningKind, message, why string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Since(w.last[kind]) < warnEvery {
		return
	}
	if w.last == nil {
		w.last = map[warningKind]time.Time{}
	}
	w.last[kind] = time.Now()
	w.logger.Warn(message, "hook", kind.hook, "status", kind.status, "why", why)
}
