package testserver

import (
	"net"
	"sync"
	"testing"
)

// An Action is what a [Proxy] does with some bytes.
type Action int

// The actions.
const (
	Pass    Action = iota
	Swallow        // they are lost, and the connection stays open
	Cut            // they are lost with the connection
)

// A Filter decides what happens to one read from a connection.
type Filter func(fromServer bool, data []byte) Action

// A Proxy stands between clients and a server, to play a faulty network.
type Proxy struct {
	// Address is where the clients connect.
	Address string

	mu     sync.Mutex
	filter Filter
}

// NewProxy starts a proxy that passes everything to and from a server.
func NewProxy(t testing.TB, server string) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	p := &Proxy{Address: listener.Addr().String()}
	var (
		accepting, relaying sync.WaitGroup
		conns               []net.Conn
	)
	accepting.Go(func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", server)
			if err != nil {
				near.Close()
				continue
			}
			conns = append(conns, near)
			relaying.Go(func() { p.relay(near, far, false) })
			relaying.Go(func() { p.relay(far, near, true) })
		}
	})
	t.Cleanup(func() {
		listener.Close()
		accepting.Wait()
		for _, conn := range conns {
			conn.Close()
		}
		relaying.Wait()
	})
	return p
}

// Set replaces the filter, which is called for one read at a time. With nil
// everything passes.
func (p *Proxy) Set(filter Filter) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.filter = filter
}

func (p *Proxy) judge(fromServer bool, data []byte) Action {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.filter == nil {
		return Pass
	}
	return p.filter(fromServer, data)
}

func (p *Proxy) relay(from, to net.Conn, fromServer bool) {
	defer from.Close()
	defer to.Close()
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		switch p.judge(fromServer, buffer[:n]) {
		case Cut:
			return
		case Pass:
			if _, err := to.Write(buffer[:n]); err != nil {
				return
			}
		}
	}
}
