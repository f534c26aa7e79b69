package bus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/goccy/go-json"

	"github.com/tinyhumansai/tinyeventqueues/bus/internal/frame"
)

// An Object is the address of one interface on another peer.
type Object struct {
	Destination string // a unique or well-known name
	Path        string
	Interface   string
	// Confidential calls are routed only to an attested module or a scoped
	// callback, and the latter takes no others.
	Confidential bool
}

var broker = Object{Destination: frame.BusName, Path: frame.BusPath, Interface: frame.BusName}

// Call calls a method and waits for its result, which is "null" if there is
// none. An error reply is an [*Error]. Ending ctx ends the wait, and not the
// method. An argument that is a [json.RawMessage] is sent as it is.
func (p *Peer) Call(ctx context.Context, to Object, member string, args ...any) (json.RawMessage, error) {
	body := []byte{'['}
	for i, arg := range args {
		data, err := encode(arg)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			body = append(body, ',')
		}
		body = append(slices.Grow(body, len(data)+1), data...)
	}
	call := frame.Frame{Body: append(body, ']'), Header: frame.Header{
		Kind: frame.Call, Destination: to.Destination, Path: to.Path, Interface: to.Interface,
		Member: member, Confidential: to.Confidential,
	}}
	if !frame.IsInterface(to.Destination) || to.Destination == frame.BusName {
		return p.exchange(ctx, &call, to.Destination)
	}
	return p.callOwner(ctx, &call)
}

// callOwner pins a call to the owner of a well-known name, so that no other
// peer can answer it. The owner is remembered until a call to it fails.
func (p *Peer) callOwner(ctx context.Context, call *frame.Frame) (json.RawMessage, error) {
	owner := p.calls.owner(call.Destination)
	remembered := owner != ""
	if !remembered {
		// An older broker lacks the method, and still routes the call.
		err := p.askBus(ctx, "ResolveCallTarget", &owner, call.Destination)
		if err != nil && !errors.Is(err, UnknownMethod) {
			return nil, err
		}
		p.calls.setOwner(call.Destination, owner)
	}
	call.ExpectedResponder = owner
	result, err := p.exchange(ctx, call, owner)
	if err != nil {
		p.calls.setOwner(call.Destination, "")
	}
	if remembered && errors.Is(err, ErrNoOwner) {
		return p.callOwner(ctx, call)
	}
	return result, err
}

func (p *Peer) exchange(ctx context.Context, call *frame.Frame, responder string) (json.RawMessage, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-p.heard: // a call is not made if its answer could never be heard
		return nil, ErrClosed
	default:
	}
	call.Serial = p.serial.Add(1)
	w := waiter{responder: responder, confidential: call.Confidential, reply: make(chan reply, 1)}
	p.calls.expect(call.Serial, w)
	err := p.send(ctx, call)
	if err == nil {
		select {
		case r := <-w.reply:
			return r.result, r.err
		case <-ctx.Done():
			err = ctx.Err()
		case <-p.heard:
			err = ErrClosed
		}
	}
	p.calls.forget(call.Serial)
	select {
	case r := <-w.reply: // it came just before the end
		return r.result, r.err
	default:
		return nil, err
	}
}

// RequestName makes p the owner of a well-known name, or fails with [NameTaken].
func (p *Peer) RequestName(ctx context.Context, name string) error {
	return p.askBus(ctx, "RequestName", new(bool), name)
}

// NameOwner returns the unique name of the owner of name, or "" if it has none.
func (p *Peer) NameOwner(ctx context.Context, name string) (owner string, err error) {
	err = p.askBus(ctx, "GetNameOwner", &owner, name)
	return owner, err
}

func (p *Peer) askBus(ctx context.Context, member string, result any, args ...any) error {
	data, err := p.Call(ctx, broker, member, args...)
	if err == nil {
		err = json.Unmarshal(data, result)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", member, err)
	}
	return nil
}

// outgoing is the state of the calls that a peer makes.
type outgoing struct {
	mu      sync.Mutex
	waiting map[uint64]waiter // by serial
	owners  map[string]string // by well-known name
}

type waiter struct {
	responder    string // empty if anyone may answer
	confidential bool
	reply        chan reply
}

type reply struct {
	result json.RawMessage
	err    error
}

func (o *outgoing) owner(name string) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.owners[name]
}

func (o *outgoing) setOwner(name, owner string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.owners[name] = owner
}

func (o *outgoing) expect(serial uint64, w waiter) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.waiting[serial] = w
}

func (o *outgoing) forget(serial uint64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.waiting, serial)
}

// settle hands a reply to its caller, or drops it if it is late or not from the
// peer that was called. A refusal stands in for a body that is unsafe to decode.
func (o *outgoing) settle(f *frame.Frame, refusal error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	w, ok := o.waiting[f.ReplySerial]
	fromBroker := f.Sender == "" || f.Sender == frame.BusName
	if !ok || (!fromBroker && w.responder != "" && f.Sender != w.responder) {
		return
	}
	r := reply{err: refusal}
	switch {
	case refusal != nil:
	case f.Kind == frame.Error:
		failure := &Error{Name: cmp.Or(ErrorName(f.ErrorName), Failed)}
		_ = json.Unmarshal(f.Body, &failure.Message) // the name is enough
		failure.unrouted = fromBroker && (failure.Name == NameHasNoOwner || failure.Name == ModuleUnavailable)
		r.err = failure
	case w.confidential && !f.Confidential:
		return
	case len(f.Body) == 0:
		r.result = json.RawMessage("null")
	default:
		r.result = f.Body
	}
	delete(o.waiting, f.ReplySerial)
	w.reply <- r
}
