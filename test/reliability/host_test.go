package reliability

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/bus/bustest"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/testlibrary"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// waitTimeout is how long a test waits before it calls the module stuck.
const waitTimeout = time.Minute

func TestMain(m *testing.M) { testlibrary.Main(m) }

// roundsOf returns how many of a sweep's rounds to run: all, or half with -short.
func roundsOf(all int) int {
	if testing.Short() {
		return (all + 1) / 2
	}
	return all
}

// A host is one process with the library in it, and the agent that it calls.
// Set its fields before start.
type host struct {
	*bustest.Module
	t       testing.TB
	options bustest.Options
	answer  func(event.Turn) event.Answer

	began   time.Time
	process *bustest.Process
	broker  *bustest.Broker
	peer    *bus.Peer

	mu    sync.Mutex
	turns []event.Turn
}

func newHost(t testing.TB) *host {
	h := &host{t: t, options: testlibrary.Options(t), broker: bustest.NewBroker(), answer: accept, began: time.Now()}
	var err error
	h.peer, err = h.broker.Connect(t.Context())
	must(t, err)
	t.Cleanup(h.kill)
	const name = "ai.tinyhumans.tinyeventqueues.Host"
	h.peer.Export("/ai/tinyhumans/tinyeventqueues/Host", name, bus.Methods{"Deliver": h.deliver})
	must(t, h.peer.RequestName(t.Context(), name))
	return h
}

func accept(event.Turn) event.Answer { return event.Answer{Status: event.StatusAccepted} }

func (h *host) deliver(_ context.Context, call *bus.Call) (any, error) {
	var arg struct{ Turn event.Turn }
	if err := call.Decode(&arg); err != nil {
		return nil, err
	}
	h.mu.Lock()
	h.turns = append(h.turns, arg.Turn)
	h.mu.Unlock()
	return h.answer(arg.Turn), nil
}

// delivered returns the events of every turn so far, by id.
func (h *host) delivered() map[string]event.Event {
	h.mu.Lock()
	defer h.mu.Unlock()
	events := map[string]event.Event{}
	for _, turn := range h.turns {
		for _, e := range turn.Events {
			events[e.ID] = e
		}
	}
	return events
}

// tryStart initializes the module, in the same process as last time if any.
func (h *host) tryStart(b blob) (err error) {
	if h.process == nil {
		h.process, err = bustest.Open(h.t.Context(), h.options)
		must(h.t, err)
	}
	h.Module, err = h.process.Init(h.t.Context(), h.broker, encode(b))
	return err
}

func (h *host) start(b blob) *host {
	h.t.Helper()
	must(h.t, h.tryStart(b))
	return h
}

// stop shuts the module down, and leaves the process.
func (h *host) stop() {
	h.t.Helper()
	must(h.t, h.Shutdown(waitTimeout))
}

// kill is kill -9. Anything that the process printed is the trace of a crash.
func (h *host) kill() {
	if h.process != nil {
		if h.process.Kill(); h.process.Output() != "" {
			h.t.Errorf("the process printed: %.3000s", h.process.Output())
		}
	}
	h.broker.Close()
	h.peer.Close()
}

// try makes a call, which fails at once if the host is killed.
func try[T any](h *host, member string, argument any) (reply T, err error) {
	ctx, cancel := context.WithTimeout(h.t.Context(), waitTimeout)
	defer cancel()
	data, err := h.peer.Call(ctx, h.Object(), member, argument)
	if err != nil {
		return reply, fmt.Errorf("%s: %w", member, err)
	}
	return reply, json.Unmarshal(data, &reply)
}

func call[T any](h *host, member string, argument any) T {
	h.t.Helper()
	reply, err := try[T](h, member, argument)
	must(h.t, err)
	return reply
}

// tryIngest counts the results by disposition.
func (h *host) tryIngest(events ...event.Event) (map[event.Disposition]int, error) {
	reply, err := try[struct{ Results []event.IngestResult }](h, "Ingest", object{"events": events})
	counts := map[event.Disposition]int{}
	for _, r := range reply.Results {
		counts[r.Disposition]++
	}
	return counts, err
}

// ingest requires the same result for every event.
func (h *host) ingest(want event.Disposition, events ...event.Event) {
	h.t.Helper()
	counts, err := h.tryIngest(events...)
	if must(h.t, err); counts[want] != len(events) {
		h.t.Fatalf("%d events from %.40s on were %v; want all %s", len(events), events[0].ID, counts, want)
	}
}

func (h *host) stats() event.Stats {
	h.t.Helper()
	return call[event.Stats](h, "Stats", object{})
}

func (h *host) explain(e event.Event) event.Explanation {
	h.t.Helper()
	return call[event.Explanation](h, "Explain", object{"event": e.Ref()})
}

// await polls, since a host has no other way to learn that work has moved. The pauses grow
// with the wait, so that the polls do not take the processor from that work.
func (h *host) await(what string, done func() bool) {
	h.t.Helper()
	for start := time.Now(); !done(); time.Sleep(2*time.Millisecond + time.Since(start)/16) {
		if time.Since(start) > waitTimeout {
			h.t.Fatalf("gave up waiting for %s, at %+v", what, h.stats())
		}
	}
}

// settle waits until nothing is pending, and checks that the counts add up.
func (h *host) settle() (s event.Stats) {
	h.t.Helper()
	h.await("the work to drain", func() bool {
		s = h.stats()
		return s.Held.Total() == 0
	})
	equal(h.t, "events accounted for", s.Outcomes.Total()+s.Expired+s.Forgotten, s.Accepted)
	return s
}

func storePath(t testing.TB) string { return filepath.Join(t.TempDir(), "store.db") }
