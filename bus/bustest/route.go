package bustest

import (
	"encoding/json"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/bus/internal/frame"
)

// route forwards a frame. A call that cannot go gets an error reply, and any
// other such frame is dropped.
func (b *Broker) route(from *conn, f *frame.Frame) {
	switch f.Kind {
	case frame.Return, frame.Error:
		b.mu.RLock()
		to := b.owners[f.Destination]
		b.mu.RUnlock()
		if to != nil && f.ReplySerial != 0 {
			to.deliver(f)
		}
	case frame.Call:
		reply := frame.Header{Kind: frame.Return, ReplySerial: f.Serial}
		var result any
		to, failure := b.callee(from, f)
		switch {
		case to != nil:
			to.deliver(f)
			return
		case failure == nil:
			reply.Destination = from.name
			result, failure = b.serve(from, f)
		default:
			reply.Sender = frame.BusName
		}
		if failure != nil {
			reply.Kind, reply.ErrorName, result = frame.Error, string(failure.Name), failure.Message
		}
		body, _ := json.Marshal(result) // strings and booleans always encode
		from.deliver(&frame.Frame{Header: reply, Body: body})
	}
}

// callee returns the peer that a call goes to, or why it goes nowhere, or
// neither if it is for the broker itself.
func (b *Broker) callee(from *conn, call *frame.Frame) (*conn, *bus.Error) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	to := b.owners[call.Destination]
	switch {
	case call.Destination == "" || call.Path == "" || call.Interface == "" || call.Member == "":
		return nil, &bus.Error{Name: bus.Protocol, Message: "a call needs a destination, path, interface and member"}
	case call.Confidential && call.StreamReply:
		return nil, &bus.Error{Name: bus.Protocol, Message: "a confidential call cannot take a streamed reply"}
	case call.Sensitive:
		return nil, &bus.Error{Name: bus.Protocol, Message: "only a call that loads a module can be sensitive"}
	case call.Destination == frame.BusName && call.Confidential:
		return nil, &bus.Error{Name: bus.NotAttested, Message: "the bus is not attested"}
	case call.Destination == frame.BusName:
		return nil, nil
	case to == nil || (call.ExpectedResponder != "" && call.ExpectedResponder != to.name):
		return nil, b.noOwner(call.Destination)
	}
	scoped, granted := b.scope(from, to, call)
	attested := to.attested && (to.manifest == nil || call.Destination == to.name || call.Destination == to.manifest.BusName)
	switch {
	case scoped && !call.Confidential:
		return nil, &bus.Error{Name: bus.Failed, Message: "a scoped callback takes only confidential calls"}
	case call.Confidential && !granted && !attested:
		return nil, &bus.Error{Name: bus.NotAttested, Message: "the destination is neither attested nor in the caller's scope"}
	}
	return to, nil
}

// scope reports whether a call is to a scoped object, and whether its caller
// has been granted that member.
func (b *Broker) scope(from, to *conn, call *frame.Frame) (scoped, granted bool) {
	for s := range b.scopes {
		if s.Host != to.name || s.Host != call.Destination || s.Path != call.Path || s.Interface != call.Interface {
			continue
		}
		scoped = true
		if from.attested && b.owners[s.Module] == from && slices.Contains(s.Members, call.Member) {
			return true, true
		}
	}
	return scoped, false
}

func (b *Broker) noOwner(name string) *bus.Error {
	if b.retired[name] && b.owners[name] == nil {
		return &bus.Error{Name: bus.ModuleUnavailable, Message: "the module behind " + name + " has stopped"}
	}
	return &bus.Error{Name: bus.NameHasNoOwner, Message: name + " has no such owner"}
}

// serve answers a call to the broker's own object.
func (b *Broker) serve(from *conn, call *frame.Frame) (any, *bus.Error) {
	switch {
	case call.Path != frame.BusPath:
		return nil, &bus.Error{Name: bus.UnknownObject, Message: "the bus has no object at " + call.Path}
	case call.Interface != frame.BusName:
		return nil, &bus.Error{Name: bus.UnknownInterface, Message: "the bus has no interface " + call.Interface}
	}
	switch call.Member {
	case "Hello":
		return from.name, nil
	case "Ping":
		return nil, nil
	case "Announce":
		return true, nil
	case "RequestName", "ReleaseName", "GetNameOwner", "ResolveCallTarget":
		var name string
		if (&bus.Call{Body: call.Body}).Decode(&name) != nil || !frame.IsBusName(name) {
			return nil, &bus.Error{Name: bus.BadArguments, Message: call.Member + " takes one bus name"}
		}
		return b.serveName(from, call.Member, name)
	}
	return nil, &bus.Error{Name: bus.UnknownMethod, Message: "the bus has no method " + call.Member}
}

func (b *Broker) serveName(from *conn, member, name string) (any, *bus.Error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	owner := b.owners[name]
	switch lookup := member == "GetNameOwner" || member == "ResolveCallTarget"; {
	case lookup && owner != nil:
		return owner.name, nil
	case member == "GetNameOwner":
		return nil, nil
	case lookup:
		return nil, b.noOwner(name)
	case frame.IsUnique(name) || name == frame.BusName:
		return nil, &bus.Error{Name: bus.Protocol, Message: name + " cannot be requested or released"}
	case owner != nil && owner != from:
		return nil, &bus.Error{Name: bus.NameTaken, Message: name + " has another owner"}
	case member == "ReleaseName":
		delete(b.owners, name)
	case b.owners[from.name] == from: // it has not closed meanwhile
		b.owners[name] = from
	}
	return true, nil
}
