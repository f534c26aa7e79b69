package abi_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/bus/abi"
	"github.com/tinyhumansai/tinyeventqueues/bus/abi/testdata/chost"
	"github.com/tinyhumansai/tinyeventqueues/bus/bustest"
)

// The status codes, as the ABI numbers them.
const ok, backpressure, closed, panicked, timeout, badArgument = 0, -1, -2, -3, -4, -5

// A service misbehaves in the way that its configuration names.
type service struct {
	config string
	log    *slog.Logger
}

var stops atomic.Int32

func (s *service) act(ctx context.Context, step, config string) error {
	switch config {
	case step + " fails":
		return errors.New("told to")
	case step + " refuses":
		return abi.ErrBadConfig
	case step + " panics":
		panic("a secret")
	case step + " hangs":
		<-ctx.Done()
		return ctx.Err()
	}
	return nil
}

func (s *service) Start(ctx context.Context, peer *bus.Peer) error {
	s.log.With("config", s.config).WithGroup("g").Debug("starting", "n", 1)
	peer.Export("/", "a.b", bus.Methods{"Ask": func(ctx context.Context, _ *bus.Call) (any, error) {
		return peer.NameOwner(ctx, "a.Host")
	}})
	return s.act(ctx, "start", s.config)
}

func (s *service) Reinitialize(ctx context.Context, config []byte) error {
	return s.act(ctx, "reinitialize", string(config))
}

func (s *service) Stop(ctx context.Context) error {
	stops.Add(1)
	return s.act(ctx, "stop", s.config)
}

func TestMain(m *testing.M) {
	abi.Register(abi.Module{
		Manifest: bus.Manifest{Schema: 1, Module: bus.Identity{Name: "m", Version: "1.0.0"}, BusName: "a.b", ObjectPath: "/"},
		New: func(config []byte, log *slog.Logger) (abi.Service, error) {
			s := &service{string(config), log}
			return s, s.act(context.Background(), "new", s.config)
		},
	})
	goleak.VerifyTestMain(m)
}

// A host answers the greeting, and passes on the module's other frames.
type host struct {
	chost.Host
	sent        chan string
	status      atomic.Int32 // of send
	state, woke chan byte
	log         sync.Map
}

func newHost() *host {
	h := &host{sent: make(chan string), state: make(chan byte, 2), woke: make(chan byte, 1)}
	h.Note = func(what byte, text string) {
		switch what {
		case 'r', 'f':
			h.state <- what
		case 'w':
			select {
			case h.woke <- what:
			default:
			}
		default:
			h.log.Store(string(what)+" "+text, true)
		}
	}
	return h
}

func (h *host) start(t *testing.T, capacity int, config string) *host {
	t.Helper()
	returned := make(chan struct{})
	h.Send = func(frame []byte) int {
		<-returned
		for serial, call := range [][2]string{{`"Hello"`, `":1.2"`}, {`"RequestName"`, "true"}} {
			if strings.Contains(string(frame), call[0]) {
				h.Deliver(fmt.Appendf(nil, `{"header":{"kind":"method_return","serial":0,"reply_serial":%d},"body":%s}`, serial+1, call[1]))
				return ok
			}
		}
		status := h.status.Load()
		h.sent <- string(frame)
		return int(status)
	}
	want(t, "init", h.Init(96, capacity, []byte(config)), ok)
	close(returned)
	return h
}

func ready(t *testing.T, config string) *host {
	t.Helper()
	h := newHost().start(t, 40, config)
	want(t, "state", <-h.state, 'r')
	return h
}

func (h *host) logged(part string) (found bool) {
	for line := range h.log.Range {
		found = found || strings.Contains(line.(string), part)
	}
	return found
}

func want[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v; want %v", what, got, want)
	}
}

func call(member string) []byte {
	return []byte(`{"header":{"kind":"method_call","serial":9,"sender":":1.1","path":"/","interface":"a.b","member":"` + member + `"}}`)
}

func TestManifest(t *testing.T) {
	if m, err := bustest.ParseManifest(chost.Manifest()); err != nil || m.BusName != "a.b" {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestVtableHandshake(t *testing.T) {
	want(t, "short host vtable", newHost().Init(64, 40, nil), badArgument)
	want(t, "small capacity", newHost().Init(72, 24, nil), badArgument)
	for capacity, size := range map[int]int{32: 32, 39: 32, 40: 40, 64: 40} {
		h := newHost().start(t, capacity, "")
		got, wroteReinitialize := h.Vtable()
		want(t, "size", got, size)
		want(t, "wrote reinitialize", wroteReinitialize, size == 40)
		want(t, "state", <-h.state, 'r')
		want(t, "log", h.logged("4 msg=starting config={} g.n=1"), true)
		want(t, "shutdown", h.Shutdown(math.MaxUint64), ok)
	}
}

func TestFailedStarts(t *testing.T) {
	for config, status := range map[string]int{"new fails": badArgument, "new panics": panicked, strings.Repeat(" ", 1<<20+1): badArgument} {
		h := newHost()
		want(t, "init", h.Init(72, 40, []byte(config)), status)
		want(t, "log", h.logged(`1 msg="cannot start`) && !h.logged("secret"), true)
	}
	before := stops.Load()
	for _, config := range []string{"start fails", "start panics"} {
		h := newHost().start(t, 40, config)
		want(t, "state", <-h.state, 'f')
		want(t, "reinitialize", h.Reinitialize(nil), closed)
		want(t, "shutdown", h.Shutdown(5000), ok)
	}
	h := newHost().start(t, 40, "start hangs")
	want(t, "shutdown during start", h.Shutdown(5000), ok)
	want(t, "ready or fault", len(h.state), 0)
	want(t, "stops", stops.Load(), before)
}

func TestReinitializeAndShutdown(t *testing.T) {
	h := ready(t, "")
	for config, status := range map[string]int{
		"": ok, "reinitialize refuses": badArgument, "reinitialize fails": closed, "reinitialize panics": panicked,
		strings.Repeat(" ", 1<<20+1): badArgument,
	} {
		want(t, "reinitialize", h.Reinitialize([]byte(config)), status)
	}
	want(t, "empty frame", h.Deliver(nil), badArgument)
	want(t, "shutdown", h.Shutdown(5000), ok)
	want(t, "second shutdown", h.Shutdown(5000), closed)
	want(t, "late frame", h.Deliver(call("Ask")), closed)
	want(t, "late reinitialize", h.Reinitialize(nil), closed)

	want(t, "a stop that panics", ready(t, "stop panics").Shutdown(5000), panicked)
	want(t, "a stop that hangs", ready(t, "stop hangs").Shutdown(20), timeout)
}

func TestShutdownFailsOwnCallsAndFlushesReplies(t *testing.T) {
	h := ready(t, "")
	h.Deliver(call("Ask"))
	want(t, "asked the host", strings.Contains(<-h.sent, "GetNameOwner"), true)
	var shutdown sync.WaitGroup
	shutdown.Go(func() { want(t, "shutdown", h.Shutdown(60_000), ok) })
	want(t, "replied", strings.Contains(<-h.sent, bus.ErrClosed.Error()), true)
	shutdown.Wait()
}

func TestPushBackIsFollowedByWake(t *testing.T) {
	h := ready(t, "")
	taken := 0
	for h.Deliver(call("Unknown")) == ok {
		taken++
	}
	for range taken {
		<-h.sent
	}
	<-h.woke
	h.status.Store(backpressure) // the host loses the reply, which is no reason to stop
	want(t, "after wake", h.Deliver(call("Unknown")), ok)
	<-h.sent
	want(t, "shutdown", h.Shutdown(5000), ok)
	want(t, "log", h.logged(`2 msg="the host lost a frame"`), true)
}

func TestALostConnectionFaults(t *testing.T) {
	h := ready(t, "")
	h.status.Store(closed)
	h.Deliver(call("Unknown"))
	<-h.sent
	want(t, "state", <-h.state, 'f')
	before := stops.Load()
	want(t, "shutdown", h.Shutdown(5000), ok)
	want(t, "stops", stops.Load(), before+1)
}
