package hoststore

import (
	"context"
	"maps"
	"slices"

	"github.com/goccy/go-json"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/bus/bustest"
)

const (
	name = "ai.tinyhumans.tinystorage.Storage"
	root = "/ai/tinyhumans/tinystorage"
)

// An Endpoint is a Service on one broker, reachable in all three ways: by its
// well-known name, as a scoped callback, and at an address.
type Endpoint struct {
	// Host is the value of storage_callback, and of storage_address.host.
	Host string
	// ObjectRoot is the value of storage_address.object_root.
	ObjectRoot string

	peer    *bus.Peer
	revokes []func()
}

// Attach serves the storage on broker to whoever owns the bus name module at
// the time of a call. The scoped callback also needs that owner to be attested.
func (s *Service) Attach(ctx context.Context, broker *bustest.Broker, module string) (*Endpoint, error) {
	peer, err := broker.Connect(ctx)
	if err != nil {
		return nil, err
	}
	e := &Endpoint{Host: peer.Name(), ObjectRoot: root + "/Invocation/1", peer: peer}
	for object, handlers := range map[string]map[string]handler{
		"/Documents": {
			"Capabilities": s.capabilities, "Get": s.get, "Query": s.query, "AtomicBatchChecked": s.batch,
			"Put": s.put, "Delete": s.delete, "Claim": s.claim,
		},
		"/Queues": {
			"Receive": s.receive, "Ack": s.ack, "Nack": s.nack, "Stats": s.queueStats,
			"DeadLetters": s.deadLetters, "Redrive": s.redrive,
		},
	} {
		methods := bus.Methods{}
		for member, handle := range handlers {
			methods[member] = func(ctx context.Context, call *bus.Call) (any, error) {
				if hook := s.arrive(); hook != nil {
					hook(member)
				}
				if call.Sender != broker.Owner(module) {
					return nil, denied("unknown-caller")
				}
				return s.serve(ctx, call, handle)
			}
		}
		peer.Export(root+object, name, methods)
		peer.Export(e.ObjectRoot+object, name, methods)
		e.revokes = append(e.revokes, broker.Grant(bustest.Scope{
			Host: e.Host, Module: module, Path: root + object, Interface: name,
			Members: slices.Collect(maps.Keys(methods)),
		}))
	}
	if err := peer.RequestName(ctx, name); err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

// Close takes the service off the broker. The databases stay.
func (e *Endpoint) Close() {
	for _, revoke := range e.revokes {
		revoke()
	}
	e.peer.Close()
}

// A handler answers one request, with the service's lock held.
type handler func(request json.RawMessage) (any, error)

// arrive counts a call, and returns the hook to run ahead of it.
func (s *Service) arrive() (hook func(string)) {
	s.locked(func() {
		s.calls++
		hook = s.before
	})
	return hook
}

func (s *Service) serve(ctx context.Context, call *bus.Call, handle handler) (reply any, err error) {
	var args []json.RawMessage
	if json.Unmarshal(call.Body, &args) != nil || len(args) > 1 {
		return nil, errMalformed
	}
	args = append(args, json.RawMessage("null"))
	lost := false
	s.locked(func() {
		if s.away {
			err = failure("unavailable")
			return
		}
		before := s.changes
		reply, err = handle(args[0])
		if s.changes == before {
			return
		}
		lost = s.lose > 0
		if lost {
			s.lose--
		} else if s.spoil > 0 {
			s.spoil--
			reply, err = nil, failure("backend")
		}
	})
	if lost {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	return reply, err
}
