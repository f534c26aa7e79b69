package server

import (
	"container/list"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"
)

const (
	maxHeaderBytes = 32 << 10
	// readTime bounds the TLS handshake, the headers, and a body that no handler asks for.
	readTime = 5 * time.Second
	// idleTime is longer than the usual clients', so that they are the ones who close.
	idleTime = 2 * time.Minute
	// stopTime is how long requests in progress get to finish when the server stops.
	stopTime = 10 * time.Second
)

// Serve answers requests on listener until ctx ends, and then lets those in progress finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	open := &connections{elements: map[net.Conn]*list.Element{}}
	// The server speaks only HTTP/1, so the limit on connections is one on requests too.
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	server := &http.Server{
		Handler: s, Protocols: &protocols, ConnContext: open.admit, ConnState: open.track,
		MaxHeaderBytes: maxHeaderBytes, ReadTimeout: readTime, IdleTimeout: idleTime,
		ErrorLog: slog.NewLogLogger(connectionLog{s.options.Logger.Handler(), &s.warnings}, slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		_ = server.Close() // The listener's error is the one to report.
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTime)
	defer cancel()
	if server.Shutdown(grace) != nil {
		s.options.Logger.Warn("closing the connections whose requests did not finish in time")
		_ = server.Close() // Their senders get no 200, so nothing is lost.
	}
	if err := <-failed; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// connectionLog passes on net/http's log, but limits the one line that strangers can cause.
type connectionLog struct {
	slog.Handler
	warnings *warnings
}

func (l connectionLog) Handle(ctx context.Context, record slog.Record) error {
	if why, ok := strings.CutPrefix(record.Message, "http: TLS handshake error "); ok {
		l.warnings.warn(warningKind{status: http.StatusBadRequest}, "a TLS handshake failed", why)
		return nil
	}
	return l.Handler.Handle(ctx, record)
}
