package failover

import (
	"net"
	"net/rpc"
	"net/rpc/jsonrpc"
	"sync"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// A Witness is the host of every instance. It lives in the test's process, so
// what it has seen outlasts them, and has one order.
type Witness struct {
	address string

	mu         sync.Mutex
	deliveries []Delivery
	outcomes   []event.Outcome
}

// A Delivery is one call of the host.
type Delivery struct {
	By   string
	Turn event.Turn
}

func newWitness(t *testing.T) *Witness {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	w, server := &Witness{address: listener.Addr().String()}, rpc.NewServer()
	must(t, server.Register(w))
	var serving sync.WaitGroup
	serving.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			serving.Go(func() { server.ServeCodec(jsonrpc.NewServerCodec(conn)) })
		}
	})
	t.Cleanup(func() {
		listener.Close()
		serving.Wait()
	})
	return w
}

func (w *Witness) Deliver(d Delivery, _ *struct{}) error {
	w.mu.Lock()
	w.deliveries = append(w.deliveries, d)
	w.mu.Unlock()
	time.Sleep(5 * time.Millisecond) // The work, so that faults meet turns in flight.
	return nil
}

func (w *Witness) Settle(o event.Outcome, _ *struct{}) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.outcomes = append(w.outcomes, o)
	return nil
}

func (w *Witness) seen() ([]Delivery, []event.Outcome) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.deliveries, w.outcomes
}

// next waits for n more deliveries by instances other than the one named, and
// returns who made the last.
func (w *Witness) next(t *testing.T, n int, except string) (by string) {
	t.Helper()
	before, _ := w.seen()
	await(t, "deliveries", func() bool {
		all, _ := w.seen()
		count := 0
		for _, d := range all[len(before):] {
			if d.By != except {
				count, by = count+1, d.By
			}
		}
		return count >= n
	})
	return by
}

// await polls, because what it waits for happens in other processes.
func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited a minute for %s", what)
		}
	}
}
