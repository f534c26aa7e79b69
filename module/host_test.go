package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/bus/bustest"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/testlibrary"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// Every test here goes through the built library. The names are written out, so
// that a mistake in the module's own is not repeated.
const (
	moduleName = "ai.tinyhumans.tinyeventqueues.EventQueues"
	modulePath = "/ai/tinyhumans/tinyeventqueues/EventQueues"
	hostName   = "ai.tinyhumans.tinyeventqueues.Host"
	hostPath   = "/ai/tinyhumans/tinyeventqueues/Host"

	accepted = `{"status":"accepted"}`
	// waitTimeout is how long a test waits before it calls the module stuck.
	waitTimeout = time.Minute
)

func TestMain(m *testing.M) { testlibrary.Main(m) }

// A host is the test host with the callbacks served.
type host struct {
	*bustest.Module
	t       testing.TB
	options bustest.Options
	broker  *bustest.Broker
	peer    *bus.Peer
	turns   chan delivery

	mu  sync.Mutex
	log []string
}

// A delivery is a Deliver call that waits for the test to answer it.
type delivery struct {
	event.Turn
	argument string
	answer   chan<- string
}

func newHost(t testing.TB) *host {
	h := &host{t: t, options: testlibrary.Options(t), broker: bustest.NewBroker(), turns: make(chan delivery, 1000)}
	h.options.Log = func(level slog.Level, text string) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.log = append(h.log, level.String()+" "+text)
	}
	t.Cleanup(h.broker.Close)
	var err error
	h.peer, err = h.broker.Connect(t.Context())
	check(t, err)
	h.serve(h.deliver, func(context.Context, *bus.Call) (any, error) {
		return nil, bus.Errorf("ai.tinyhumans.tinyeventqueues.Error.Host", "no model")
	})
	check(t, h.peer.RequestName(t.Context(), hostName))
	return h
}

func (h *host) serve(deliver, classify bus.Method) {
	h.peer.Export(hostPath, hostName, bus.Methods{"Deliver": deliver, "ClassifySalience": classify})
}

func (h *host) deliver(ctx context.Context, call *bus.Call) (any, error) {
	var arg struct{ Turn event.Turn }
	if err := call.Decode(&arg); err != nil {
		return nil, err
	}
	answer := make(chan string, 1)
	h.turns <- delivery{arg.Turn, string(call.Body), answer}
	select {
	case text := <-answer:
		return json.RawMessage(text), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func acceptAll(context.Context, *bus.Call) (any, error) { return json.RawMessage(accepted), nil }

// load starts the module, and checks at the end that it printed nothing.
func (h *host) load(blob string) *host {
	h.t.Helper()
	m, err := h.broker.Load(h.t.Context(), h.options, []byte(blob))
	check(h.t, err)
	h.Module = m
	h.t.Cleanup(func() {
		if m.Kill(); m.Output() != "" {
			h.t.Errorf("the library printed: %.2000s", m.Output())
		}
	})
	return h
}

// onSQLite returns a blob with a new store, and any further keys.
func onSQLite(t testing.TB, keys ...string) string {
	storage := `"storage":` + quote("sqlite:"+filepath.Join(t.TempDir(), "store.db"))
	return "{" + strings.Join(append(keys, storage), ",") + "}"
}

const noTimer = `"timer":{"enabled":false}`

func (h *host) try(member, argument string) (string, error) {
	ctx, cancel := context.WithTimeout(h.t.Context(), waitTimeout)
	defer cancel()
	reply, err := h.peer.Call(ctx, bus.Object{Destination: moduleName, Path: modulePath, Interface: moduleName}, member, json.RawMessage(argument))
	return string(reply), err
}

func (h *host) call(member, argument string) string {
	h.t.Helper()
	reply, err := h.try(member, argument)
	if err != nil {
		h.t.Fatalf("%s: %v\n%s", member, err, h.logged())
	}
	return reply
}

// want checks a reply against JSON, whatever the order of its keys.
func (h *host) want(member, argument, want string) {
	h.t.Helper()
	sameJSON(h.t, h.call(member, argument), want)
}

func (h *host) wantError(member, argument string, name bus.ErrorName, words ...string) {
	h.t.Helper()
	_, err := h.try(member, argument)
	wantError(h.t, err, name, words...)
}

func (h *host) ingest(events ...string) (dispositions string) {
	h.t.Helper()
	var all []string
	for _, r := range decode[struct{ Results []event.IngestResult }](h.t, h.call("Ingest", batch(events...))).Results {
		all = append(all, string(r.Disposition))
	}
	return strings.Join(all, " ")
}

func (h *host) stats() event.Stats {
	h.t.Helper()
	return decode[event.Stats](h.t, h.call("Stats", "{}"))
}

// await asks for Stats until they show what is wanted. A host has no other way
// to learn that its answer has been stored.
func (h *host) await(done func(event.Stats) bool) event.Stats {
	h.t.Helper()
	for start := time.Now(); ; time.Sleep(2*time.Millisecond + time.Since(start)/16) {
		stats := h.stats()
		if done(stats) {
			return stats
		}
		if time.Since(start) > waitTimeout {
			h.t.Fatalf("stuck at %+v\n%s", stats, h.logged())
		}
	}
}

func settled(s event.Stats) bool { return s.Held.Total() == 0 }

func (h *host) next() delivery {
	h.t.Helper()
	select {
	case d := <-h.turns:
		return d
	case <-time.After(waitTimeout):
		h.t.Fatalf("no turn came\n%s", h.logged())
		panic("unreachable")
	}
}

func (h *host) logged() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return strings.Join(h.log, "\n")
}

// command returns a direct message that skips the debounce, in a conversation of
// its own, with any further keys.
func command(id string, keys ...string) string {
	return fmt.Sprintf(`{"event_id":%q,"source":"web:%[1]s","conversation_key":%[1]q,"sender":{"id":"u"},"kind":"message",`+
		`"is_direct":true,"text":"/private words","received_at_ms":%d%s}`, id, time.Now().UnixMilli(), strings.Join(append([]string{""}, keys...), ","))
}

func batch(events ...string) string { return `{"events":[` + strings.Join(events, ",") + `]}` }

func quote(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	check(t, json.Unmarshal([]byte(text), &value))
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %+v; want %+v", got, want)
	}
}

func sameJSON(t testing.TB, got, want string) {
	t.Helper()
	if !reflect.DeepEqual(decode[any](t, got), decode[any](t, want)) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%.1000s\nlacks %s", text, part)
		}
	}
}

func wantError(t testing.TB, err, target error, words ...string) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Errorf("got %v; want %v with %q", err, target, words)
		return
	}
	contains(t, err.Error(), words...)
}
