package bus

import (
	"context"
	"encoding/json"
	"errors"
	"maps"

	"github.com/tidwall/gjson"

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
// encoded as JSON, and may be a [json.RawMessage]. Its context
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
	body := gjson.ParseBytes(c.Body)
	var args [][]byte
	for _, arg := range body.ForEach {
		args = append(args, []byte(arg.Raw))
	}
	if !body.IsArray() || len(args) != n {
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
		p.answer(call, nil, refusal)
	}
}

func (p *Peer) serve(j job) {
	defer p.server.finish(j.bytes())
	if p.ctx.Err() != nil {
		return
	}
	if panicked := p.invoke(j.call, j.method); panicked != nil {
		p.answer(j.call, nil, panicked)
	}
}

// invoke calls a method and answers with what it returns. Writing that result or error runs
// the service's code too, so a panic there is contained as well.
func (p *Peer) invoke(call *frame.Frame, method Method) (panicked error) {
	defer p.contain(call.Member, &panicked)
	result, err := method(p.ctx, &Call{Sender: call.Sender, Confidential: call.Confidential, Body: call.Body})
	p.answer(call, result, err)
	return nil
}

// answer sends the one reply to a call. A result that cannot be sent becomes an error.
func (p *Peer) answer(call *frame.Frame, result any, err error) {
	h := frame.Header{Kind: frame.Return, Serial: p.serial.Add(1), ReplySerial: call.Serial, Destination: call.Sender, Confidential: call.Confidential}
	if err != nil {
		failure, ok := err.(*Error) //nolint:errorlint // A wrapped Error answered some other call.
		if !ok || !frame.IsInterface(string(failure.Name)) {
			failure = &Error{Name: Failed, Message: err.Error()}
		}
		h.Kind, h.ErrorName, h.Confidential = frame.Error, string(failure.Name), false
		result = failure.Message
	}
	if err := p.send(p.ctx, &h, result); errors.Is(err, ErrUnsendable) {
		p.answer(call, nil, Errorf(Failed, "the reply %v", err))
	}
}
