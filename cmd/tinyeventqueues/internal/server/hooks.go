package server

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/hooks"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// storeTime is how long a webhook may wait for the store. It outlasts a standby's takeover.
const storeTime = 20 * time.Second

func (s *Server) serveHook(w http.ResponseWriter, r *http.Request) {
	hook := (*s.hooks.Load())[strings.TrimSuffix(r.PathValue("name"), "/")]
	if hook == nil {
		s.refuseHook(w, "", refusal{http.StatusNotFound, "the hooks file has no hook of that name"})
		return
	}
	reply, err := s.receive(w, r, hook)
	if err != nil {
		reply.Status = s.refuseHook(w, hook.Name, err)
	} else {
		maps.Copy(w.Header(), reply.Header)
		w.WriteHeader(reply.Status)
		_, _ = w.Write(reply.Body) // The events are stored, whether or not the sender hears it.
	}
	s.options.OnHook(hook.Name, reply.Status)
}

// receive verifies a request and stores its events, and then returns the reply to it.
func (s *Server) receive(w http.ResponseWriter, r *http.Request, hook *hooks.Hook) (reply hooks.Reply, err error) {
	request := hooks.Request{Method: r.Method, Header: r.Header, Query: r.URL.Query(), Now: time.Now()}
	if err := hook.Screen(request); err != nil {
		return reply, err
	}
	err = s.hookBodies.read(w, r, func(body []byte) error {
		request.Body = body
		result, err := hook.Receive(request, s.options.Pipeline.Mappings())
		if err != nil {
			return err
		}
		if result.Unreadable != nil {
			s.warnings.warn(warningKind{hook.Name, http.StatusOK}, "kept a webhook that is not of its hook's format as a plain event", result.Unreadable.Error())
		}
		reply = result.Reply
		return s.store(r.Context(), result.Events)
	})
	return reply, err
}

// store returns once the events are on disk. Concurrent calls share a commit.
func (s *Server) store(ctx context.Context, events []event.Event) error {
	if len(events) == 0 {
		return nil
	}
	// Some senders hang up after a second and never try again, so their leaving cancels nothing.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTime)
	defer cancel()
	_, err := s.options.Pipeline.Ingest(ctx, events...)
	return err
}

// refuseHook answers and logs a request that failed, and returns the answer's status.
func (s *Server) refuseHook(w http.ResponseWriter, hook string, err error) int {
	// The store's own error names files and hosts, which are for the log and not for a sender.
	answer := refusal{http.StatusServiceUnavailable, "the event cannot be stored now"}
	switch refused, isRefusal := errors.AsType[refusal](err); {
	case isRefusal:
		answer = refused
	case errors.Is(err, hooks.ErrNotAuthentic):
		answer = refusal{http.StatusUnauthorized, err.Error()}
	case errors.Is(err, hooks.ErrMethod):
		answer = refusal{http.StatusMethodNotAllowed, err.Error()}
	case errors.Is(err, pipeline.ErrInvalid):
		answer = refusal{http.StatusUnprocessableEntity, err.Error()}
	}
	s.warnings.warn(warningKind{hook, answer.status}, "refused a webhook", err.Error())
	refuse(w, answer)
	return answer.status
}
