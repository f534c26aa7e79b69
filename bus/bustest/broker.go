// Package bustest is a TinyBus host for tests, demonstrations and benchmarks.
//
// A [Broker] routes frames as strictly as the real one. Go peers attach to it in
// process, with [Broker.Connect]. A native module attaches with [Broker.Load],
// which runs it in a small C program, because one Go runtime cannot safely be
// loaded into another.
//
// Signals, streams, lazy loading and the calls that control modules are left out.
package bustest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/tinyhumansai/tinyeventqueues/bus"
)

// A Broker routes frames between the peers attached to it. It is safe for
// concurrent use, and runs no goroutine of its own.
type Broker struct {
	mu      sync.RWMutex
	issued  int
	owners  map[string]*conn // by unique and by well-known name
	retired map[string]bool  // the bus names of modules that have gone
	scopes  map[*Scope]bool
}

// NewBroker returns a broker with no peers.
func NewBroker() *Broker {
	return &Broker{owners: map[string]*conn{}, retired: map[string]bool{}, scopes: map[*Scope]bool{}}
}

// Connect attaches a Go peer.
func (b *Broker) Connect(ctx context.Context) (*bus.Peer, error) {
	return bus.Connect(ctx, b.Attach(), nil)
}

// Attach returns a new connection, for a caller that writes its own frames. One
// that does not parse ends the connection, and Send says why.
func (b *Broker) Attach() bus.Transport { return b.attach() }

func (b *Broker) attach() *conn {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.issued++
	c := &conn{
		broker: b,
		name:   fmt.Sprintf(":1.%d", b.issued),
		inbox:  make(chan []byte, queueFrames),
		closed: make(chan struct{}),
	}
	b.owners[c.name] = c
	return c
}

// Owner returns the unique name of the owner of name, or "" if it has none.
func (b *Broker) Owner(name string) string {
	b.mu.RLock()
	defer b.mu.RUnlock()
	if c := b.owners[name]; c != nil {
		return c.name
	}
	return ""
}

// Attest treats the present owner of name as a module whose hash has been
// verified, so that a Go peer can stand in for one.
func (b *Broker) Attest(name string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if c := b.owners[name]; c != nil {
		c.attested = true
	}
}

// A Scope is a scoped callback: part of a host's object that one attested
// module may call, and only with the confidential flag.
type Scope struct {
	Host      string // the unique name that serves it
	Module    string // a name that the caller must own at the time of the call
	Path      string
	Interface string
	Members   []string
}

// Grant puts a scope in force until revoke is called.
func (b *Broker) Grant(scope Scope) (revoke func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.scopes[&scope] = true
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.scopes, &scope)
	}
}

// Close ends every connection.
func (b *Broker) Close() {
	b.mu.RLock()
	conns := slices.Collect(maps.Values(b.owners))
	b.mu.RUnlock()
	for _, c := range conns {
		_ = c.Close() // it cannot fail
	}
}
