package inbox

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/storage"
)

// pollEvery is how often a waiting call looks again by itself, in case a notice was lost.
const pollEvery = 500 * time.Millisecond

// A Client sends requests to the owner. It is safe for concurrent use, and has
// no goroutine of its own.
type Client struct {
	store storage.Store
	name  string
	calls atomic.Uint64

	mu    sync.Mutex
	woken chan struct{} // closed and replaced by Wake
}

// NewClient returns a client whose records are named after id, which is 1 to 64
// bytes of [a-z0-9_-]. Clients that share an id still keep their calls apart.
func NewClient(store storage.Store, id string) *Client {
	return &Client{store: store, name: fmt.Sprintf("%s-%012x", id, rand.Uint64()>>16), woken: make(chan struct{})}
}

// Wake makes the waiting calls look for their replies. Whoever reads the store's
// notices calls it on each.
func (c *Client) Wake() {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.woken)
	c.woken = make(chan struct{})
}

func (c *Client) nextWake() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.woken
}

// Call stores a request and waits for the owner's reply, for as long as ctx and
// the store last. On failure it takes up to a second to withdraw the request.
func (c *Client) Call(ctx context.Context, request []byte) (reply []byte, err error) {
	if len(request) > MaxBytes {
		return nil, fmt.Errorf("inbox: request: %w", ErrTooLarge)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	this := newCall(c.name, c.calls.Add(1))
	sent := message{this.request(), newEnvelope(statusOK, request)}
	err = sent.send(ctx, c.store, request, storage.Batch{})
	var answer []byte
	if err == nil {
		answer, err = c.await(ctx, this)
	}
	if err == nil {
		reply, err = c.read(ctx, this, answer)
	}

	tidy, cancel := cleanupContext(ctx)
	defer cancel()
	if answer == nil {
		answer = c.withdraw(tidy, sent)
	}
	if answer != nil {
		_ = erase(tidy, c.store, this.reply(), answer)
	}
	if errors.Is(err, storage.ErrConflict) { // Only a draft has a condition.
		err = ErrExpired
	}
	if err != nil {
		return nil, fmt.Errorf("inbox: %w", err)
	}
	return reply, nil
}

// await returns the reply's stored envelope.
func (c *Client) await(ctx context.Context, this call) ([]byte, error) {
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	notify(ctx, c.store)
	for gone := false; ; {
		woken := c.nextWake() // The channel is taken before the store is read, so a Wake in between is not missed.
		answer, err := c.store.Get(ctx, this.reply())
		if !errors.Is(err, storage.ErrNotFound) {
			return answer, err
		}
		if gone {
			return nil, ErrExpired
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-woken:
		case <-ticker.C:
			notify(ctx, c.store)
			_, err := c.store.Get(ctx, this.request())
			gone = errors.Is(err, storage.ErrNotFound)
		}
	}
}

func (c *Client) read(ctx context.Context, this call, answer []byte) ([]byte, error) {
	e, err := decodeEnvelope(answer)
	switch {
	case err != nil:
		return nil, fmt.Errorf("reply: %w", err)
	case e.Status == statusTooLarge:
		return nil, fmt.Errorf("reply: %w", ErrTooLarge)
	case e.Status == statusDamaged:
		return nil, fmt.Errorf("request: %w", ErrDamaged)
	}
	return message{this.reply(), e}.body(ctx, c.store)
}

// withdraw deletes a request, however much of it was stored, and returns the
// envelope of a reply that came first. None can come afterwards.
func (c *Client) withdraw(ctx context.Context, sent message) (answer []byte) {
	deletes := append(sent.deletes(), storage.Write{Key: sent.draft().key})
	_ = c.store.Commit(ctx, storage.Batch{Writes: deletes})
	answer, _ = c.store.Get(ctx, callOf(sent.key).reply())
	return answer
}
