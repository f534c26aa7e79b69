package bustest

import (
	"fmt"
	"maps"
	"sync"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/bus/internal/frame"
)

// queueFrames is how many frames wait for one peer before their senders block.
const queueFrames = 256

// A conn is the broker's end of one connection, and its peer's transport.
type conn struct {
	broker *Broker
	name   string
	inbox  chan []byte
	closed chan struct{}
	once   sync.Once

	// The broker's lock guards these.
	attested bool
	manifest *bus.Manifest // nil unless the peer is a native module

	mu      sync.Mutex
	holding bool // calls wait in held until the module is ready
	held    [][]byte
}

// Send routes one frame from the peer.
func (c *conn) Send(data []byte) error {
	select {
	case <-c.closed:
		return bus.ErrClosed
	default:
	}
	if len(data) > frame.MaxBytes {
		_ = c.Close()
		return fmt.Errorf("detached for a frame of %d bytes", len(data))
	}
	f, err := parseFrame(data)
	if err != nil {
		_ = c.Close()
		return fmt.Errorf("detached for a frame that does not parse: %w", err)
	}
	f.Sender = c.name
	c.broker.route(c, &f)
	return nil
}

// Receive returns the next frame for the peer.
func (c *conn) Receive() ([]byte, error) {
	select {
	case data := <-c.inbox:
		return data, nil
	case <-c.closed:
		return nil, bus.ErrClosed
	}
}

// Close releases the peer's names. Calls that it was serving get no reply.
func (c *conn) Close() error {
	c.once.Do(func() {
		b := c.broker
		b.mu.Lock()
		defer b.mu.Unlock()
		maps.DeleteFunc(b.owners, func(_ string, owner *conn) bool { return owner == c })
		if c.manifest != nil {
			b.retired[c.manifest.BusName] = true
		}
		close(c.closed)
	})
	return nil
}

// deliver queues a frame for the peer, and waits while its queue is full. Like
// the real broker, it drops one that the sender's name has pushed over the limit.
func (c *conn) deliver(f *frame.Frame) {
	data := encodeFrame(f)
	if len(data) > frame.MaxBytes {
		return
	}
	if f.Kind != frame.Call || !c.hold(data) {
		c.queue(data)
	}
}

func (c *conn) queue(data []byte) {
	select {
	case c.inbox <- data:
	case <-c.closed:
	}
}

func (c *conn) hold(call []byte) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.holding {
		c.held = append(c.held, call)
	}
	return c.holding
}

// release delivers the calls that were held, ahead of any new ones.
func (c *conn) release() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, call := range c.held {
		c.queue(call)
	}
	c.holding, c.held = false, nil
}
