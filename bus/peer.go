package bus

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync/atomic"

	"github.com/tinyhumansai/tinyeventqueues/bus/internal/frame"
)

const (
	// sendQueue is how many frames wait behind a blocked Send.
	sendQueue = 256
	// senderRoom is left in each frame for the sender that the broker adds.
	senderRoom = 512
)

// A Peer is one connection to a broker. It is safe for concurrent use.
//
// It never sends a frame that the broker could not parse, and it goes on
// receiving while its methods are busy or its transport cannot send. Only a call that
// it must refuse while its queue of frames to send is full makes it wait.
type Peer struct {
	transport Transport
	log       *slog.Logger
	name      string
	serial    atomic.Uint64

	ctx          context.Context // ends with the connection
	cancel       context.CancelFunc
	out          chan []byte   // nil asks the sender to stop
	senderDone   chan struct{} // closed when the sender has stopped
	receiverDone chan struct{} // closed when the receiver has stopped

	calls  outgoing
	server server
}

// Connect greets the broker behind transport, and returns the peer once it has
// a name. The peer owns the transport. A nil log discards; bodies are never
// logged.
func Connect(ctx context.Context, transport Transport, log *slog.Logger) (*Peer, error) {
	if log == nil {
		log = slog.New(slog.DiscardHandler)
	}
	p := &Peer{
		transport:    transport,
		log:          log,
		out:          make(chan []byte, sendQueue),
		senderDone:   make(chan struct{}),
		receiverDone: make(chan struct{}),
		calls:        outgoing{waiting: map[uint64]waiter{}, owners: map[string]string{}},
		server:       server{objects: map[string]map[string]Methods{}, idle: make(chan struct{})},
	}
	p.ctx, p.cancel = context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(p.ctx, p.closeTransport)
	go p.run(p.sendAll, p.senderDone)
	go p.run(p.receiveAll, p.receiverDone)
	if err := p.askBus(ctx, "Hello", &p.name); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Name returns the unique name that the broker gave to p.
func (p *Peer) Name() string { return p.name }

// Done returns a channel that is closed when the connection has ended.
func (p *Peer) Done() <-chan struct{} { return p.ctx.Done() }

// Close ends the connection at once, and cancels the running methods.
func (p *Peer) Close() {
	p.cancel()
	<-p.receiverDone
}

// Shutdown refuses new calls, sends the replies to those it has taken, and
// closes p. It gives up, and still closes p, when ctx ends.
func (p *Peer) Shutdown(ctx context.Context) error {
	defer p.Close()
	defer context.AfterFunc(ctx, p.cancel)()
	select {
	case <-p.server.stop():
		_ = p.enqueue(ctx, nil) // fails only once the wait below is over too
	case <-p.ctx.Done():
	}
	<-p.ctx.Done()
	select {
	case <-p.senderDone:
	case <-ctx.Done():
	}
	return ctx.Err()
}

// run runs one direction of the connection, whose end is the end of both unless
// the transport is only half closed.
func (p *Peer) run(direction func() error, done chan<- struct{}) {
	var err error
	defer func() {
		if !errors.Is(err, ErrHalfClosed) {
			p.cancel()
		}
		close(done)
	}()
	defer p.contain("the bus connection", nil)
	err = direction()
}

// contain is deferred to stop a panic, which it logs and turns into *err. A
// panic's value can hold a user's text, so only its type is told.
func (p *Peer) contain(where string, err *error) {
	if value := recover(); value != nil {
		p.log.Error("panic in "+where, "type", fmt.Sprintf("%T", value), "stack", string(debug.Stack()))
		if err != nil {
			*err = Errorf(ModulePanicked, "%s panicked", where)
		}
	}
}

func (p *Peer) sendAll() error {
	for p.ctx.Err() == nil {
		select {
		case data := <-p.out:
			if data == nil {
				return ErrClosed
			}
			if err := p.transport.Send(data); err != nil {
				return err
			}
		case <-p.ctx.Done():
		}
	}
	return ErrClosed
}

func (p *Peer) closeTransport() {
	defer p.contain("closing the transport", nil)
	_ = p.transport.Close() // nothing is left to do about it
}

func (p *Peer) receiveAll() error {
	defer p.calls.close()
	for {
		data, err := p.transport.Receive()
		if err != nil {
			return err
		}
		f, err := frame.Split(data)
		if err != nil && !errors.Is(err, frame.ErrBody) {
			p.log.Warn("dropped a frame that does not parse", "error", err)
			continue
		}
		if len(data) > MaxFrameBytes {
			err = Errorf(BadArguments, "(root): the frame has %d bytes, over the limit of %d (16 MiB)", len(data), MaxFrameBytes)
		} else if err != nil {
			err = Errorf(BadArguments, "(root): %v", err)
		}
		switch f.Kind {
		case frame.Call:
			p.accept(&f, err)
		case frame.Return, frame.Error:
			p.calls.settle(&f, err)
		}
	}
}

// send queues a frame, unless a broker would refuse it.
func (p *Peer) send(ctx context.Context, h *frame.Header, body any) error {
	data, err := h.Encode(body)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnsendable, err)
	}
	if len(data) > MaxFrameBytes-senderRoom {
		return fmt.Errorf("%w: %d bytes are over the frame limit of 16 MiB", ErrUnsendable, len(data))
	}
	return p.enqueue(ctx, data)
}

func (p *Peer) enqueue(ctx context.Context, data []byte) error {
	select {
	case p.out <- data:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-p.ctx.Done():
		return ErrClosed
	}
}
