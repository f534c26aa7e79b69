package abi

import (
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/tinyhumansai/tinyeventqueues/bus"
)

// queueFrames is how many frames are taken before the host is pushed back.
const queueFrames = 256

// A link is the ABI as a [bus.Transport].
type link struct {
	host       *host
	log        *slog.Logger
	queue      chan []byte // nil follows the last frame
	pushedBack atomic.Bool
	closed     chan struct{}
	close      func()
}

func newLink(h *host, log *slog.Logger) *link {
	l := &link{host: h, log: log, queue: make(chan []byte, queueFrames), closed: make(chan struct{})}
	l.close = sync.OnceFunc(func() { close(l.closed) })
	return l
}

// deliver takes a frame from the host, and never blocks.
func (l *link) deliver(frame []byte) status {
	// A select would choose at random between a closed link and a queue with room.
	select {
	case <-l.closed:
		return statusClosed
	default:
	}
	// The second try catches a queue that emptied before the flag was up, after
	// which nothing would wake the host.
	for range 2 {
		select {
		case l.queue <- frame:
			return statusOK
		default:
			l.pushedBack.Store(true)
		}
	}
	return statusBackpressure
}

func (l *link) Receive() ([]byte, error) {
	select {
	case frame := <-l.queue:
		if l.pushedBack.CompareAndSwap(true, false) {
			l.host.wake()
		}
		if frame == nil {
			l.close()
			return nil, bus.ErrHalfClosed
		}
		return frame, nil
	case <-l.closed:
		return nil, bus.ErrClosed
	}
}

func (l *link) Send(frame []byte) error {
	switch s := l.host.send(frame); s {
	case statusOK:
	case statusClosed:
		return bus.ErrClosed
	default:
		l.log.Warn("the host lost a frame", "status", int32(s))
	}
	return nil
}

func (l *link) Close() error {
	l.close()
	return nil
}

// halfClose tells the peer that nothing more will be delivered, and waits until
// it has taken what was, or until giveUp.
func (l *link) halfClose(giveUp <-chan struct{}) {
	select {
	case l.queue <- nil:
	case <-l.closed:
	case <-giveUp:
	}
	select {
	case <-l.closed:
	case <-giveUp:
	}
}
