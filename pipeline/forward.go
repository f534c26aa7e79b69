package pipeline

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/inbox"
)

const (
	// forwardBytes is about the most events, as JSON, that one message carries.
	// It is above a frame, so only a Go caller's Ingest is ever split.
	forwardBytes = 32 << 20
	// forwardTimeout outlasts a takeover. A drain waits for the host too.
	forwardTimeout = 20 * time.Second
	drainTimeout   = 5 * time.Minute
	sweepEvery     = inbox.Lifetime / 2
)

// A message is a request to the owner, or its reply.
type message struct {
	Operation string
	Body      msgpack.RawMessage
	Error     string
	Sentinel  int // a position in sentinels, which the error wraps
}

var sentinels = []error{nil, ErrInvalid, ErrBacklogFull, ErrUnknownID}

// An ownerError is an error that came through the inbox.
type ownerError struct {
	text     string
	sentinel error
}

func (e *ownerError) Error() string { return e.text }
func (e *ownerError) Unwrap() error { return e.sentinel }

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
	if m.Body, err = encode(body); err != nil {
		return nil, err
	}
	return encode(&m)
}

// forward has the owner carry the operation out.
func (op operation[In, Out]) forward(ctx context.Context, p *Pipeline, in In) (out Out, err error) {
	timeout := forwardTimeout
	if op.name == opDrain.name {
		timeout = drainTimeout
	}
	wait, cancel := context.WithTimeoutCause(ctx, timeout, storageError(fmt.Errorf("the namespace's owner gave no answer in %v", timeout)))
	defer cancel()
	defer context.AfterFunc(p.stopping, cancel)()

	data, err := encodeMessage(message{Operation: op.name}, in)
	if err == nil {
		data, err = p.client.Call(wait, data)
	}
	var reply message
	if err == nil {
		err = decode(data, &reply)
	}
	switch {
	case err != nil && p.stopping.Err() != nil:
		return out, ErrClosed
	case err != nil && wait.Err() != nil:
		return out, context.Cause(wait)
	case err != nil:
		return out, storageError(err)
	case reply.Error != "":
		failure := &ownerError{text: reply.Error}
		if reply.Sentinel > 0 && reply.Sentinel < len(sentinels) {
			failure.sentinel = sentinels[reply.Sentinel]
		}
		return out, failure
	}
	return out, decode(reply.Body, &out)
}

// forwardArrivals has the owner ingest events, in messages of bounded size.
func (p *Pipeline) forwardArrivals(ctx context.Context, arrivals []engine.Arrival) ([]event.IngestResult, error) {
	results := make([]event.IngestResult, 0, len(arrivals))
	for len(arrivals) > 0 {
		n := 0
		for size := 0; n < len(arrivals) && size < forwardBytes; n++ {
			size += arrivals[n].Size
		}
		part, err := opIngest.forward(ctx, p, arrivals[:n])
		if err != nil {
			return nil, err
		}
		results, arrivals = append(results, part...), arrivals[n:]
	}
	return results, nil
}

// A servable is an operation of any types.
type servable interface {
	// serve answers a request, or returns nil if it is for another operation.
	serve(ctx context.Context, p *Pipeline, request message) ([]byte, error)
}

func (op operation[In, Out]) serve(ctx context.Context, p *Pipeline, request message) ([]byte, error) {
	if request.Operation != op.name {
		return nil, nil
	}
	var in In
	var out Out
	err := decode(request.Body, &in)
	if err == nil {
		out, err = op.local(ctx, p, in)
	}
	if _, failed := errors.AsType[*storeError](err); failed || errors.Is(err, errStandby) || errors.Is(err, ErrClosed) || ctx.Err() != nil {
		return nil, errors.Join(err, ctx.Err()) // it is left for whoever owns the namespace next
	}
	var reply message
	if err != nil {
		reply.Error = err.Error()
		reply.Sentinel = slices.IndexFunc(sentinels, func(sentinel error) bool { return errors.Is(err, sentinel) })
	}
	return encodeMessage(reply, out)
}

func (p *Pipeline) answer(ctx context.Context, data []byte) ([]byte, error) {
	var request message
	if decode(data, &request) == nil {
		for _, op := range operations {
			if reply, err := op.serve(ctx, p, request); reply != nil || err != nil {
				return reply, err
			}
		}
	}
	return encodeMessage(message{Error: "the namespace's owner does not know this request: upgrade it"}, none{})
}

// serveInbox sweeps the inbox whenever the loop says so, until the loop ends.
func (p *Pipeline) serveInbox(sweeps <-chan struct{}, ended <-chan struct{}, logger *slog.Logger) {
	sweep := func() {
		defer contain(logger, "the inbox")
		ctx, cancel := context.WithTimeout(p.stopping, drainTimeout)
		defer cancel()
		// Whoever still waits after a failure rings again.
		_ = inbox.Serve(ctx, p.store, p.answer)
		p.client.Wake() // for what this instance asked before it became the owner
	}
	ticker := time.NewTicker(sweepEvery)
	defer ticker.Stop()
	for {
		select {
		case <-sweeps:
		case <-ticker.C:
		case <-ended:
			return
		}
		sweep()
	}
}
