package server

import (
	"container/list"
	"context"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	maxConnections = 1024
	// evictAfter is how long a connection is safe from being closed to make room for another.
	evictAfter = time.Second
	// roomPoll is how often a new connection looks for room.
	roomPoll = 10 * time.Millisecond
)

// connections bounds the number of open connections. With a plain limit, slow
// clients could take every place. So at the limit, the connection that has gone
// longest without starting or finishing a request is closed.
type connections struct {
	mu       sync.Mutex
	byChange list.List // of *connection, the least recently changed first
	elements map[net.Conn]*list.Element
}

type connection struct {
	net.Conn
	cancel    context.CancelFunc // ends the context of its request
	changedAt time.Time
}

// admit is an [http.Server]'s ConnContext. It is called from the loop that accepts,
// so while it waits for room, further clients queue in the kernel.
func (c *connections) admit(ctx context.Context, conn net.Conn) context.Context {
	for !c.makeRoom() {
		time.Sleep(roomPoll)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	c.elements[conn] = c.byChange.PushBack(&connection{conn, cancel, time.Now()})
	return ctx
}

// track is an [http.Server]'s ConnState.
func (c *connections) track(conn net.Conn, state http.ConnState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch element := c.elements[conn]; {
	case element == nil: // It was closed to make room.
	case state == http.StateClosed, state == http.StateHijacked:
		c.remove(element)
	default:
		element.Value.(*connection).changedAt = time.Now()
		c.byChange.MoveToBack(element)
	}
}

func (c *connections) makeRoom() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byChange.Len() < maxConnections {
		return true
	}
	oldest := c.byChange.Front().Value.(*connection)
	if time.Since(oldest.changedAt) < evictAfter {
		return false
	}
	c.remove(c.byChange.Front())
	go oldest.Close() // Closing a TLS connection writes to it, which may block.
	return true
}

func (c *connections) remove(element *list.Element) {
	removed := c.byChange.Remove(element).(*connection)
	removed.cancel()
	delete(c.elements, removed.Conn)
}
