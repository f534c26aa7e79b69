package bus

import (
	"context"
	"encoding/json"
	"errors"
	"maps"

	"github.com/tinyhumansai/tinyeventqueues/bus/internal/frame"
)

const (
	// maxRunning calls are served at once, and the rest wait their turn.
	maxRunning = 1024
	// maxHeldBytes bounds the calls that are running or waiting. Beyond it a call
	// is refused, because to stop receiving would also stop the replies that
	// running methods may be waiting for.
	maxHeldBytes = 256 << 20
	// callBytes is what a call costs besides its body.
	callBytes = 512
)

// A Method serves one call, on a goroutine beside the others. Its result is
// encoded as JSON, or sent as it is if it is a [json.RawMessage]. Its context
// ends with the connection. A panic is answered with [ModulePanicked].
type Method func(ctx context.Context, call *Call) (any, error)

// Methods are the members of one interface, by name.
type Methods map[string]Method

// A Call is a request to a [Method].
type Call struct {
	Sender       string // the caller's unique name
	Confidential bool
	// Body is the array of arguments, which the method may keep. Its syntax and
	// depth have been checked, but not its strings, numbers or repeated keys.
	Body json.RawMessage
}

// Args splits the body into its arguments, and fails with [BadArguments] unless
// it has exactly n arguments.
func (c *Call) Args(n int) ([][]byte, error) {
	args, err := frame.Items(c.Body)
	if err != nil || len(args) != n {
		return nil, Errorf(BadArguments, "the body must be an array of %d argument(s)", n)
	}
	return args, nil
}

// Decode decodes one argument into each of targets, or fails with
// [BadArguments].
func (c *Call) Decode(targets ...any) error {
	args, err := c.Args(len(targets))
	for i, arg := range args {
		if json.Unmarshal(arg, targets[i]) != nil {
			return Errorf(BadArguments, "argument %d has the wrong shape", i)
		}
	}
	return err
}

// Export serves an interface at a path, in place of any that was there.
func (p *Peer) Export(path, iface string, methods Methods) {
	s := &p.server
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.objects[path] == nil {
		s.objects[path] = map[string]Methods{}
	}
	s.objects[path][iface] = maps.Clone(methods)
}

// accept starts to serve a call, or answers it with a refusal.
func (p *Peer) accept(call *frame.Frame, refusal error) {
	if refusal == nil {
		refusal = p.server.admit(call, p.serve)
	}
	if refusal != nil {
		p.answer(frame.Header{ReplySerial: call.Serial, Destination: call.Sender}, nil, refusal)
	}
}

func (p *Peer) serve(j job) {
	defer p.server.finish(j.bytes())
	defer p.contain("a reply", nil)
	if p.ctx.Err() == nil {
		reply := frame.Header{ReplySerial: j.serial, Destination: j.call.Sender, Confidential: j.call.Confidential}
		result, err := p.invoke(j.member, j.method, j.call)
		p.answer(reply, result, err)
	}
}

func (p *Peer) invoke(member string, method Method, call Call) (body []byte, err error) {
	defer p.contain(member, &err)
	result, err := method(p.ctx, &call)
	if err != nil {
		return nil, err
	}
	return encode(result)
}

// answer sends the one reply to a call, under a header that says where it goes.
// A result that cannot be sent becomes an error.
func (p *Peer) answer(h frame.Header, result []byte, err error) {
	h.Kind, h.Serial = frame.Return, p.serial.Add(1)
	if err != nil {
		failure, ok := errors.AsType[*Error](err)
		if !ok || failure != err || !frame.IsInterface(string(failure.Name)) { //nolint:errorlint // a wrapped Error answered some other call
			failure = &Error{Name: Failed, Message: err.Error()}
		}
		h.Kind, h.ErrorName, h.Confidential = frame.Error, string(failure.Name), false
		result, _ = encode(failure.Message) // a string always encodes
	}
	if err := p.send(p.ctx, &h, result); errors.Is(err, ErrUnsendable) {
		p.answer(h, nil, Errorf(Failed, "the reply %v", err))
	}
}
