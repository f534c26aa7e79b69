// Package hooks turns the requests of webhook senders into events. It reads the
// hooks file, verifies each request as its sender specifies, and answers
// handshakes. It does no networking and reads no clock.
package hooks

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/normalize"
)

// The errors for which a request is refused. Their details name the header at
// fault and quote nothing from the request, so they may be logged and sent back.
var (
	// ErrNotAuthentic is for a missing, wrong or stale signature or token. Answer 401.
	ErrNotAuthentic = errors.New("the request is not authentic")
	// ErrMethod is for a method that the hook does not take. Answer 405.
	ErrMethod = errors.New("a hook takes only POST")
)

// A Hook is one entry of the hooks file. It is safe for concurrent use.
type Hook struct {
	Name, Format, Source string

	agent normalize.Agent
	// verify holds the secret, where printing a Hook cannot show it.
	verify verifier
}

// A Request is an HTTP request to a hook.
type Request struct {
	Method string
	Header http.Header
	Query  url.Values
	Body   []byte // exactly as it was received
	Now    time.Time
}

// A Result is what an accepted request gives.
type Result struct {
	// Events is empty for a handshake, and for an update that changes nothing.
	Events []event.Event
	// Reply is what the sender expects, once all of the events are on disk.
	Reply Reply
	// Unreadable says why the body was not of the hook's format, if it was not.
	// Events then holds it as one plain event.
	Unreadable error
}

// Screen returns the error that [Hook.Receive] would, as far as the request shows
// it without its body. A server calls it first, so that it never reads the body
// of a request that is unsigned, stale or has the wrong token.
func (h *Hook) Screen(r Request) error {
	if h.mayBeOpenHandshake(r) {
		return nil
	}
	_, err := h.verifyHeaders(r)
	return err
}

// Receive verifies a request and reads it. mappings is the "composio" list of
// attention.json.
func (h *Hook) Receive(r Request, mappings []config.Mapping) (Result, error) {
	if reply, ok := h.openHandshake(r); ok {
		return Result{Reply: reply}, nil
	}
	verifyBody, err := h.verifyHeaders(r)
	if err != nil {
		return Result{}, err
	}
	if err := verifyBody(r.Body); err != nil {
		return Result{}, err
	}
	reply, isHandshake := replyTo(h.Format, r.Body)
	if isHandshake {
		return Result{Reply: reply}, nil
	}

	payload := normalize.Request{
		Format: h.Format, Source: h.Source, Body: r.Body, Headers: map[string]string{},
		Agent: h.agent, NowMS: r.Now.UnixMilli(), Mapping: mappings,
	}
	for name := range r.Header {
		payload.Headers[name] = r.Header.Get(name)
	}
	events, unreadable := normalize.Events(payload)
	if unreadable == nil {
		return Result{Events: events, Reply: reply}, nil
	}
	plain, err := normalize.Plain(payload)
	if err != nil {
		return Result{}, fmt.Errorf("keep an unreadable payload: %w", err)
	}
	return Result{Events: []event.Event{plain}, Reply: reply, Unreadable: unreadable}, nil
}

func (h *Hook) verifyHeaders(r Request) (bodyCheck, error) {
	if r.Method != http.MethodPost {
		return nil, ErrMethod
	}
	return h.verify(r)
}
