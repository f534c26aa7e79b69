// Package server is the HTTP side of the serve command: webhooks in, the table of
// methods, metrics, health, and the place where the console is mounted.
package server

import (
	"log/slog"
	"net/http"
	"sync/atomic"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/access"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/hooks"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
)

// Options are the parts of a [Server]. All are required.
type Options struct {
	Pipeline *pipeline.Pipeline
	Guard    *access.Guard
	Logger   *slog.Logger

	// Metrics serves /metrics.
	Metrics http.Handler
	// OnHook is told the status of the answer to each request for a hook that exists.
	OnHook func(hook string, status int)

	// ConsolePages serves the console's static files from /. A cookie opens them, so
	// they must hold no data.
	ConsolePages http.Handler
}

// A Server is the handler of every route.
type Server struct {
	options  Options
	mux      *http.ServeMux
	hooks    atomic.Pointer[map[string]*hooks.Hook]
	warnings warnings
	ready    readiness
	// Strangers can send to hooks, so the API's bodies have memory of their own.
	hookBodies, apiBodies *bodyReader
}

// New returns a server that has no hooks until [Server.SetHooks] is called.
func New(options Options) *Server {
	s := &Server{
		options: options, mux: http.NewServeMux(), warnings: warnings{logger: options.Logger},
		hookBodies: newBodyReader(), apiBodies: newBodyReader(),
	}
	s.SetHooks(nil)

	s.mux.HandleFunc("/hooks/{name...}", s.serveHook)
	s.mux.HandleFunc("GET /healthz", s.serveHealth)
	s.mux.HandleFunc("GET /readyz", s.serveReadiness)
	options.Guard.Register(s.mux)

	s.handlePrivate("/v1/{method...}", http.HandlerFunc(s.serveMethod))
	s.handlePrivate("GET /metrics", options.Metrics)
	s.mux.Handle("/", onlyGET(options.Guard.Pages(options.ConsolePages)))
	return s
}

// SetHooks replaces the hooks. Requests that have begun finish with the old ones.
func (s *Server) SetHooks(byName map[string]*hooks.Hook) { s.hooks.Store(&byName) }

// contentPolicy lets a page load nothing from elsewhere, and lets no other page frame it.
const contentPolicy = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	if r.Method == http.MethodGet {
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
	}
	s.mux.ServeHTTP(w, r)
}

// handlePrivate adds a route that needs the token or a session key.
func (s *Server) handlePrivate(pattern string, handler http.Handler) {
	sameOrigin := http.NewCrossOriginProtection()
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case sameOrigin.Check(r) != nil:
			refuse(w, refusal{http.StatusForbidden, "a page on another site may not call this server"})
		case !s.options.Guard.Allows(r):
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, refusal{http.StatusUnauthorized, `this needs the server's token, sent as "Authorization: Bearer TOKEN"`})
		default:
			handler.ServeHTTP(w, r)
		}
	})
}

// onlyGET keeps a webhook that was sent to the wrong path from getting a page.
func onlyGET(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			refuse(w, refusal{http.StatusNotFound, "there is no such route; webhooks go to /hooks/NAME, and calls to /v1/METHOD"})
			return
		}
		next.ServeHTTP(w, r)
	})
}
