package bus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/bus/internal/frame"
)

// An Object is the address of one interface on another peer.
type Object struct {
	Destination string // a unique or well-known name
	Path        string
	Interface   string
	// Confidential has the broker refuse any callee but a module that it has
	// attested, or a scoped callback. Such a callback requires it.
	Confidential bool
}

var broker = Object{Destination: frame.BusName, Path: frame.BusPath, Interface: frame.BusName}

// Call calls a method and waits for its result, which is "null" if there is
// none. An error reply is an [*Error]. Ending ctx ends the wait, and not the
// method. An argument that is a [json.RawMessage] keeps its escapes and digits.
func (p *Peer) Call(ctx context.Context, to Object, member string, args ...any) (json.RawMessage, error) {
	body := append([]any{}, args...) // A nil slice would be null.
	call := frame.Header{
		Kind: frame.Call, Destination: to.Destination, Path: to.Path, Interface: to.Interface,
		Member: member, Confidential: to.Confidential,
	}
	if !frame.IsInterface(to.Destination) || to.Destination == frame.BusName {
		return p.exchange(ctx, &call, body, to.Destination)
	}
	return p.callOwner(ctx, &call, body)
}

// callOwner pins a call to the owner of a well-known name, so that no other
// peer can answer it. The owner is remembered until a call to it fails.
func (p *Peer) callOwner(ctx context.Context, call *frame.Header, body []any) (json.RawMessage, error) {
	owner := p.calls.owner(call.Destination)
	remembered := owner != ""
	if !remembered {
		var err error
		if owner, err = p.resolve(ctx, call.Destination); err != nil {
			return nil, err
		}
		p.calls.setOwner(call.Destination, owner)
	}
	call.ExpectedResponder = owner
	result, err := p.exchange(ctx, call, body, owner)
	if err != nil {
		p.calls.setOwner(call.Destination, "")
	}
	if remembered && errors.Is(err, ErrNoOwner) {
		return p.callOwner(ctx, call, body)
	}
	return result, err
}

// resolve returns "" on an older broker, which lacks the method and still routes the call.
func (p *Peer) resolve(ctx context.Context, name string) (owner string, err error) {
	if err = p.askBus(ctx, "ResolveCallTarget", &owner, name); errors.Is(err, UnknownMethod) {
		return "", nil
	}
	return owner, err
}

func (p *Peer) exchange(ctx context.Context, call *frame.Header, body []any, responder string) (json.RawMessage, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	call.Serial = p.serial.Add(1)
	w := waiter{responder: responder, confidential: call.Confidential, reply: make(chan reply, 1)}
	if !p.calls.expect(call.Serial, w) {
		return nil, ErrClosed // a call is not made if its answer could never be received
	}
	err := p.send(ctx, call, body)
	if err == nil {
		select {
		case r := <-w.reply:
			return r.result, r.err
		case <-ctx.Done():
			err = ctx.Err()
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
