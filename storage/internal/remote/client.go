// Package remote has what the MongoDB and NATS backends share: many handles on one
// connection, the checks of a call's arguments, a time limit on each call, and passing
// each notice on to the handles of its namespace.
package remote

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/internal/location"
	"github.com/tinyhumansai/tinyeventqueues/internal/panics"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

const (
	// CallTimeout is the default limit on one call, retries included.
	CallTimeout = 10 * time.Second

	// DialTimeout is how long a server has to answer a new connection, by default.
	DialTimeout = 3 * time.Second

	// restartDelay is the pause before background work that has panicked is run again.
	restartDelay = time.Second
)

// Scale lengthens one of the shorter time limits as much as a URL has lengthened the
// limit on a call, so that one option is enough for a slow link or server.
func Scale(limit, callTimeout time.Duration) time.Duration {
	return time.Duration(float64(limit) * max(1, float64(callTimeout)/float64(CallTimeout)))
}

// A Client tracks the handles and goroutines of one connection.
type Client struct {
	// ReadOnly makes every handle refuse commits. Set it before the first Open.
	ReadOnly bool

	backend string
	limits  storage.Limits
	timeout time.Duration
	life    context.Context
	end     context.CancelFunc

	mu      sync.Mutex
	handles map[string]map[*Handle]struct{} // by namespace
	running sync.WaitGroup
}

// NewClient returns a Client whose errors start with the backend's name.
func NewClient(backend string, limits storage.Limits, timeout time.Duration) *Client {
	life, end := context.WithCancel(context.Background())
	return &Client{
		backend: backend, limits: limits, timeout: timeout, life: life, end: end,
		handles: map[string]map[*Handle]struct{}{},
	}
}

// Open returns a handle on a namespace, which the driver reaches. Release, if
// it is not nil, is called when the handle closes.
func (c *Client) Open(namespace string, driver Driver, release func() error) (*Handle, error) {
	if err := location.CheckNamespace(namespace); err != nil {
		return nil, fmt.Errorf("%s: %w", c.backend, err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.life.Err() != nil {
		return nil, storage.ErrClosed
	}
	h := &Handle{
		client: c, namespace: namespace, driver: driver, release: release,
		id: rand.Text(), notices: make(chan struct{}, 1),
	}
	h.life, h.end = context.WithCancel(c.life)
	if c.handles[namespace] == nil {
		c.handles[namespace] = map[*Handle]struct{}{}
	}
	c.handles[namespace][h] = struct{}{}
	return h, nil
}

func (c *Client) forget(h *Handle) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.handles[h.namespace], h)
	if len(c.handles[h.namespace]) == 0 {
		delete(c.handles, h.namespace)
	}
}

// Wake gives a notice to every handle on the namespace but its sender.
func (c *Client) Wake(namespace, sender string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for h := range c.handles[namespace] {
		if h.id != sender {
			select {
			case h.notices <- struct{}{}:
			default:
			}
		}
	}
}

// Go runs f in the background, with a context that ends on Close. After a panic
// it runs f again, since other instances may be waiting for the notices that f carries.
func (c *Client) Go(f func(ctx context.Context)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.life.Err() == nil {
		c.running.Go(func() {
			for panics.Call(func() error { f(c.life); return nil }) != nil {
				if !Sleep(c.life, restartDelay) {
					return
				}
			}
		})
	}
}

// Close ends every handle and call, and waits for the goroutines of Go.
func (c *Client) Close() {
	c.mu.Lock()
	c.end()
	c.mu.Unlock()
	c.running.Wait()
}
