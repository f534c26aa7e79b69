package bus

import (
	"cmp"
	"encoding/json"
	"sync"

	"github.com/tinyhumansai/tinyeventqueues/bus/internal/frame"
)

// outgoing is the state of the calls that a peer makes.
type outgoing struct {
	mu      sync.Mutex
	waiting map[uint64]waiter // by serial; nil once no reply can come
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

// expect reports whether a reply can still come.
func (o *outgoing) expect(serial uint64, w waiter) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.waiting == nil {
		return false
	}
	o.waiting[serial] = w
	return true
}

// close ends the wait of every call.
func (o *outgoing) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, w := range o.waiting {
		w.reply <- reply{err: ErrClosed}
	}
	o.waiting = nil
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
