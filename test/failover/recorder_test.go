package failover

import (
	"context"
	"net"
	"net/rpc"
	"net/rpc/jsonrpc"
	"sync"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// A Recorder is the host of every instance. It lives in the test's process, so
// what it has seen outlasts them, and has one order.
type Recorder struct {
	address string
	news    chan struct{} // holds a token if anything was seen since it was last taken

	mu         sync.Mutex
	deliveries []Delivery
	outcomes   []event.Outcome
	holding    <-chan struct{} // if not nil, the next delivery waits for it
}

// A Delivery is one call of the host.
type Delivery struct {
	By   string
	Turn event.Turn
}

func newRecorder(t *testing.T) *Recorder {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	w, server := &Recorder{address: listener.Addr().String(), news: make(chan struct{}, 1)}, rpc.NewServer()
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

// Deliver answers at once, unless the test wants a turn in flight.
func (w *Recorder) Deliver(d Delivery, _ *struct{}) error {
	w.mu.Lock()
	w.deliveries = append(w.deliveries, d)
	released := w.holding
	w.holding = nil
	w.mu.Unlock()
	w.signal()
	if released != nil {
		<-released
	}
	return nil
}

func (w *Recorder) Settle(o event.Outcome, _ *struct{}) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.outcomes = append(w.outcomes, o)
	w.signal()
	return nil
}

func (w *Recorder) signal() {
	select {
	case w.news <- struct{}{}:
	default:
	}
}

func (w *Recorder) seen() ([]Delivery, []event.Outcome) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.deliveries, w.outcomes
}

// hold waits for the next delivery, and leaves it unanswered until release.
func (w *Recorder) hold(t *testing.T) (d Delivery, release func()) {
	t.Helper()
	ctx, release := context.WithCancel(t.Context())
	w.mu.Lock()
	at := len(w.deliveries)
	w.holding = ctx.Done()
	w.mu.Unlock()
	var all []Delivery
	w.await(t, "a turn to hold", func() bool {
		all, _ = w.seen()
		return len(all) > at
	})
	return all[at], release
}

// next waits for n more deliveries by instances other than the one named.
func (w *Recorder) next(t *testing.T, n int, except string) {
	t.Helper()
	before, _ := w.seen()
	w.await(t, "deliveries", func() bool {
		all, _ := w.seen()
		count := 0
		for _, d := range all[len(before):] {
			if d.By != except {
				count++
			}
		}
		return count >= n
	})
}

// await tries done now, and again after each delivery or outcome.
func (w *Recorder) await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for giveUp := time.After(5 * waitTimeout); !done(); {
		select {
		case <-w.news:
		case <-time.After(waitTimeout):
			t.Fatalf("nothing has happened for %v, in the wait for %s", waitTimeout, what)
		case <-giveUp:
			t.Fatalf("waited %v for %s", 5*waitTimeout, what)
		}
	}
}
