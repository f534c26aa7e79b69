package owner

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner/inbox"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

const (
	// forwardBytes is about the most events, as JSON, that one message carries.
	// It is above a frame, so only a Go caller's Ingest is ever split.
	forwardBytes = 32 << 20
	// forwardTimeout outlasts a takeover, and slowTimeout is for the methods of [isSlow].
	forwardTimeout = 20 * time.Second
	slowTimeout    = 5 * time.Minute
)

// clients are an instance's two clients of the inbox. The owner serves each client's
// calls in turn, so the slow methods have one of their own, and hold up no other call.
type clients struct{ quick, slow *inbox.Client }

func newClients(store storage.Store, instance uint64) *clients {
	id := strconv.FormatUint(instance, 36)
	return &clients{inbox.NewClient(store, id), inbox.NewClient(store, id+"-slow")}
}

func (c *clients) wake() {
	c.quick.Wake()
	c.slow.Wake()
}

// A message is a request to the owner, or its reply.
type message struct {
	Operation string
	Body      msgpack.RawMessage
	Error     string
	Sentinel  int // a position in sentinels, which the error wraps
}

// sentinels are the errors that a caller can still match after the inbox has carried them.
var sentinels = []error{nil, ErrInvalid, ErrBacklogFull, ErrUnknownID}

// encode and decode use the fields' JSON names, which never change.

func encode(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := msgpack.NewEncoder(&out)
	encoder.SetCustomStructTag("json")
	err := encoder.Encode(v)
	return out.Bytes(), err
}

func decode(data []byte, v any) error {
	decoder := msgpack.NewDecoder(bytes.NewReader(data))
	decoder.SetCustomStructTag("json")
	if decoder.Decode(v) != nil {
		return inbox.ErrDamaged
	}
	return nil
}

func encodeMessage(m message, body any) (data []byte, err error) {
	m.Body, err = encode(body)
	if err != nil {
		return nil, err
	}
	return encode(&m)
}

// forward has the owner carry the operation out.
func (op operation[In, Out]) forward(ctx context.Context, inst *Instance, in In) (out Out, err error) {
	defer failOnPanic(&err)
	client, timeout := inst.clients.quick, forwardTimeout
	if isSlow(op.name) {
		client, timeout = inst.clients.slow, slowTimeout
	}
	wait, cancel := context.WithTimeoutCause(ctx, timeout, storageError(fmt.Errorf("the namespace's owner gave no answer in %v", timeout)))
	defer cancel()
	defer context.AfterFunc(inst.stopping, cancel)()

	data, err := encodeMessage(message{Operation: op.name}, in)
	if err == nil {
		data, err = client.Call(wait, data)
	}
	var reply message
	if err == nil {
		err = decode(data, &reply)
	}
	switch {
	case err != nil && inst.stopping.Err() != nil:
		return out, ErrClosed
	case err != nil && wait.Err() != nil:
		return out, context.Cause(wait)
	case err != nil:
		return out, storageError(err)
	case reply.Error != "":
		failure := &kindError{text: reply.Error}
		if reply.Sentinel > 0 && reply.Sentinel < len(sentinels) {
			failure.kind = sentinels[reply.Sentinel]
		}
		return out, failure
	}
	return out, decode(reply.Body, &out)
}

// forwardArrivals has the owner ingest events, in messages of bounded size.
func (inst *Instance) forwardArrivals(ctx context.Context, arrivals []engine.Arrival) ([]event.IngestResult, error) {
	results := make([]event.IngestResult, 0, len(arrivals))
	for len(arrivals) > 0 {
		n := 0
		for size := 0; n < len(arrivals) && size < forwardBytes; n++ {
			size += arrivals[n].Size
		}
		part, err := ingest.forward(ctx, inst, arrivals[:n])
		if err != nil {
			return nil, err
		}
		results, arrivals = append(results, part...), arrivals[n:]
	}
	return results, nil
}
