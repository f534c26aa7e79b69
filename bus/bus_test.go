package bus_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/bus/bustest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var notes = bus.Object{Destination: "org.example.Notes", Path: "/org/example/Notes", Interface: "org.example.Notes"}

func connect(t testing.TB, b *bustest.Broker) *bus.Peer {
	t.Helper()
	p, err := b.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

func serve(t testing.TB, b *bustest.Broker, methods bus.Methods) *bus.Peer {
	t.Helper()
	p := connect(t, b)
	p.Export(notes.Path, notes.Interface, methods)
	if err := p.RequestName(t.Context(), notes.Destination); err != nil {
		t.Fatal(err)
	}
	return p
}

func returning(result any, err error) bus.Method {
	return func(context.Context, *bus.Call) (any, error) { return result, err }
}

func add(_ context.Context, call *bus.Call) (any, error) {
	var a, b int
	err := call.Decode(&a, &b)
	return a + b, err
}

func Example() {
	ctx := context.Background()
	broker := bustest.NewBroker()
	defer broker.Close()

	service, _ := broker.Connect(ctx)
	service.Export("/org/example/Greeter", "org.example.Greeter", bus.Methods{
		"Greet": func(_ context.Context, call *bus.Call) (any, error) {
			var name string
			err := call.Decode(&name)
			return "hello, " + name, err
		},
	})

	client, _ := broker.Connect(ctx)
	greeter := bus.Object{Destination: service.Name(), Path: "/org/example/Greeter", Interface: "org.example.Greeter"}
	result, err := client.Call(ctx, greeter, "Greet", "world")
	fmt.Println(string(result), err)
	// Output: "hello, world" <nil>
}

func TestReplies(t *testing.T) {
	b := bustest.NewBroker()
	serve(t, b, bus.Methods{
		"Add":       add,
		"Nothing":   returning(nil, nil),
		"Markup":    returning("<a>&\xff", nil),
		"Fail":      returning(nil, errors.New("no \xff luck")),
		"Own":       returning(nil, bus.Errorf("org.example.Error.Full", "full")),
		"BadName":   returning(nil, bus.Errorf("", "full")),
		"Wrapped":   returning(nil, fmt.Errorf("storage: %w", bus.Errorf(bus.UnknownMethod, "gone"))),
		"Panic":     func(context.Context, *bus.Call) (any, error) { panic("a secret") },
		"Surrogate": returning(json.RawMessage(`"\ud800"`), nil),
		"Huge":      returning(strings.Repeat("x", bus.MaxFrameBytes-100), nil),
		"NilError":  returning(nil, (*bus.Error)(nil)),
		"Channel":   returning(make(chan int), nil),
	})
	client := connect(t, b)
	elsewhere, other := notes, notes
	elsewhere.Path, other.Interface = "/", "org.example.Other"

	for _, c := range []struct {
		to     bus.Object
		member string
		args   []any
		want   string // the result, or part of the error
		err    error
	}{
		{notes, "Add", []any{2, json.RawMessage(" 3 ")}, "5", nil},
		{notes, "Nothing", nil, "null", nil},
		{notes, "Markup", nil, "\"<a>&\ufffd\"", nil},
		{notes, "Add", []any{2}, "2 argument", bus.BadArguments},
		{notes, "Add", []any{2, "3"}, "argument 1", bus.BadArguments},
		{notes, "Fail", nil, "no \ufffd luck", bus.Failed},
		{notes, "Own", nil, "full", bus.ErrorName("org.example.Error.Full")},
		{notes, "BadName", nil, "full", bus.Failed},
		{notes, "Wrapped", nil, "storage: ", bus.Failed},
		{notes, "Panic", nil, "Panic panicked", bus.ModulePanicked},
		{notes, "Surrogate", nil, "lone surrogate", bus.Failed},
		{notes, "Huge", nil, "16 MiB", bus.Failed},
		{notes, "Channel", nil, "does not encode", bus.Failed},
		{notes, "NilError", nil, "NilError panicked", bus.ModulePanicked},
		{notes, "Add", []any{json.RawMessage("1,2")}, "invalid JSON", bus.ErrUnsendable},
		{notes, "Missing", nil, "Missing", bus.UnknownMethod},
		{other, "Add", nil, "org.example.Other", bus.UnknownInterface},
		{elsewhere, "Add", nil, "no object", bus.UnknownObject},
		{notes, "no-member", nil, "member", bus.ErrUnsendable},
		{notes, "Add", []any{json.RawMessage("1e999")}, "64-bit float", bus.ErrUnsendable},
		{notes, "Add", []any{make(chan int)}, "does not encode", bus.ErrUnsendable},
		{notes, "Add", []any{1, 1}, "2", nil}, // neither peer has been detached
	} {
		got, err := client.Call(t.Context(), c.to, c.member, c.args...)
		if !errors.Is(err, c.err) || (err == nil && string(got) != c.want) {
			t.Errorf("%s: got %s, %v; want %s, %v", c.member, got, err, c.want, c.err)
		}
		if err != nil && (!strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "secret")) {
			t.Errorf("%s: got %v; want it to say %q", c.member, err, c.want)
		}
	}
}

func TestArgs(t *testing.T) {
	const want = `{"a": ["]\"", 1.50]}|"\ud800"|null`
	if args, err := (&bus.Call{Body: []byte(` [ {"a": ["]\"", 1.50]} , "\ud800",null ] `)}).Args(3); string(bytes.Join(args, []byte("|"))) != want {
		t.Errorf("got %q, %v; want %s", args, err, want)
	}
	for _, body := range []string{"", "null", "7", `"a"`, `{"a":1}`, "[]", "[1,2]"} {
		if _, err := (&bus.Call{Body: []byte(body)}).Args(1); !errors.Is(err, bus.BadArguments) {
			t.Errorf("%q: got %v; want BadArguments", body, err)
		}
	}
}

func TestCallFollowsANameToItsNextOwner(t *testing.T) {
	b := bustest.NewBroker()
	client := connect(t, b)
	for _, want := range []string{`"first"`, `"second"`} {
		service := serve(t, b, bus.Methods{"Who": returning(json.RawMessage(want), nil)})
		if got, err := client.Call(t.Context(), notes, "Who"); string(got) != want {
			t.Fatalf("got %s, %v; want %s", got, err, want)
		}
		if owner, err := client.NameOwner(t.Context(), notes.Destination); owner != service.Name() {
			t.Fatalf("owner is %q, %v; want %s", owner, err, service.Name())
		}
		service.Close()
	}
	if _, err := client.Call(t.Context(), notes, "Who"); !errors.Is(err, bus.NameHasNoOwner) || !errors.Is(err, bus.ErrNoOwner) {
		t.Fatalf("got %v; want NameHasNoOwner", err)
	}
	if owner, err := client.NameOwner(t.Context(), notes.Destination); owner != "" || err != nil {
		t.Fatalf("owner is %q, %v; want none", owner, err)
	}
}

// Methods that each wait for a reply must get it, however many calls are queued.
func TestRepliesPassAFloodOfCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := bustest.NewBroker()
		client, start := connect(t, b), make(chan struct{})
		client.Export("/", "org.example.Back", bus.Methods{"Add": add})
		var service *bus.Peer
		var running atomic.Int32
		service = serve(t, b, bus.Methods{"Double": func(ctx context.Context, call *bus.Call) (any, error) {
			running.Add(1)
			<-start
			n := call.Body[1 : len(call.Body)-1]
			return service.Call(ctx, bus.Object{Destination: call.Sender, Path: "/", Interface: "org.example.Back"}, "Add", n, n)
		}})
		var calls sync.WaitGroup
		for i := range 1500 {
			calls.Go(func() {
				if got, err := client.Call(t.Context(), notes, "Double", i); string(got) != fmt.Sprint(2*i) {
					t.Errorf("Double(%d) = %s, %v", i, got, err)
				}
			})
		}
		synctest.Wait()
		if got := running.Load(); got != 1024 {
			t.Errorf("%d methods run at once; want 1024", got)
		}
		close(start)
		calls.Wait()
	})
}

func TestShutdownAnswersWhatItHasTaken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := bustest.NewBroker()
		service := serve(t, b, bus.Methods{"Slow": func(context.Context, *bus.Call) (any, error) {
			time.Sleep(time.Second)
			return "done", nil
		}})
		client := connect(t, b)
		var wg sync.WaitGroup
		wg.Go(func() {
			if got, err := client.Call(t.Context(), notes, "Slow"); string(got) != `"done"` {
				t.Errorf("got %s, %v", got, err)
			}
		})
		synctest.Wait()
		wg.Go(func() {
			if err := service.Shutdown(t.Context()); err != nil {
				t.Error(err)
			}
		})
		synctest.Wait()
		if _, err := client.Call(t.Context(), notes, "Slow"); !errors.Is(err, bus.Failed) {
			t.Errorf("a call during shutdown got %v; want Failed", err)
		}
		wg.Wait()
		if _, err := service.NameOwner(t.Context(), notes.Destination); !errors.Is(err, bus.ErrClosed) {
			t.Errorf("a call after shutdown got %v; want ErrClosed", err)
		}
	})
}

// A script is a transport whose broker is the test.
type script struct {
	sent, next chan []byte
	closed     chan struct{}
}

func (s script) Send(frame []byte) error { s.sent <- bytes.Clone(frame); return nil }
func (s script) Close() error            { close(s.closed); return nil }
func (s script) Receive() ([]byte, error) {
	select {
	case frame := <-s.next:
		return frame, nil
	case <-s.closed:
		return nil, bus.ErrClosed
	}
}

func (s script) say(header, body string) {
	s.next <- []byte(`{"header":{"serial":7,` + header + `},"body":` + body + `}`)
}

func (s script) want(t *testing.T, part string) {
	t.Helper()
	if got := string(<-s.sent); !strings.Contains(got, part) {
		t.Errorf("sent %s; want it to hold %s", got, part)
	}
}

func scripted(t *testing.T, log *slog.Logger) (*bus.Peer, script) {
	t.Helper()
	s := script{make(chan []byte), make(chan []byte), make(chan struct{})}
	go func() {
		s.want(t, `{"header":{"kind":"method_call","serial":1,"destination":"ai.tinyhumans.tinybus.Bus",`+
			`"path":"/ai/tinyhumans/tinybus/Bus","interface":"ai.tinyhumans.tinybus.Bus","member":"Hello"},"body":[]}`)
		s.say(`"kind":"method_return","reply_serial":1`, `":1.2"`)
	}()
	p, err := bus.Connect(t.Context(), s, log)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p, s
}

const callHeader = `"kind":"method_call","sender":":1.1","path":"/","interface":"a.b","member":"M"`

func TestOnlyTheCalledPeerCanAnswer(t *testing.T) {
	p, s := scripted(t, nil)
	go func() {
		s.want(t, `"confidential":true`)
		s.say(`"kind":"method_return","reply_serial":2,"sender":":1.9","confidential":true`, `"a stranger"`)
		s.say(`"kind":"method_return","reply_serial":2,"sender":":1.1"`, `"unflagged"`)
		s.say(`"kind":"method_return","reply_serial":99,"sender":":1.1","confidential":true`, `"late"`)
		s.say(`"kind":"method_return","reply_serial":2,"sender":":1.1","confidential":true`, `"right"`)
	}()
	got, err := p.Call(t.Context(), bus.Object{Destination: ":1.1", Path: "/", Interface: "a.b", Confidential: true}, "M")
	if string(got) != `"right"` {
		t.Fatalf("got %s, %v", got, err)
	}
}

func TestCallWorksWithoutResolveCallTarget(t *testing.T) {
	p, s := scripted(t, nil)
	go func() {
		s.want(t, "ResolveCallTarget")
		s.say(`"kind":"error","reply_serial":2,"error_name":"`+string(bus.UnknownMethod)+`"`, `""`)
		s.want(t, `"serial":3,"destination":"org.example.Notes"`)
		s.say(`"kind":"error","reply_serial":3,"sender":":1.5"`, `"unnamed"`)
	}()
	if _, err := p.Call(t.Context(), notes, "M"); !errors.Is(err, bus.Failed) {
		t.Fatalf("got %v; want Failed", err)
	}
}

func TestUnsafeFramesNeverReachAMethod(t *testing.T) {
	var log strings.Builder
	p, s := scripted(t, slog.New(slog.NewTextHandler(&log, nil)))
	p.Export("/", "a.b", bus.Methods{"M": returning(1, nil)})

	s.next <- []byte(`{"header":"a secret"}`)
	s.say(callHeader, strings.Repeat("[", 1e6)+strings.Repeat("]", 1e6))
	s.want(t, "nesting beyond the limit")
	s.say(callHeader, `["`+strings.Repeat("x", bus.MaxFrameBytes)+`"]`)
	s.want(t, "16 MiB")
	s.say(callHeader+`,"confidential":true`, "[]")
	s.want(t, `"reply_serial":7,"destination":":1.1","confidential":true},"body":1}`)

	if got := log.String(); !strings.Contains(got, "does not parse") || strings.Contains(got, "secret") {
		t.Errorf("logged %q", got)
	}
}

func TestCallsAreRefusedOnceTooManyBytesWait(t *testing.T) {
	p, s := scripted(t, nil)
	p.Export("/", "a.b", bus.Methods{"M": func(ctx context.Context, _ *bus.Call) (any, error) {
		<-ctx.Done()
		return nil, nil
	}})
	call := []byte(`{"header":{"serial":7,` + callHeader + `},"body":["` + strings.Repeat("x", 8<<20) + `"]}`)
	for range 32 {
		s.next <- call
	}
	s.want(t, string(bus.Backpressure))
}

func TestDeadlinesHoldWhileSendIsBlocked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, s := scripted(t, nil)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		var calls sync.WaitGroup
		for range 300 {
			calls.Go(func() {
				if _, err := p.NameOwner(ctx, "a.b"); !errors.Is(err, context.DeadlineExceeded) {
					t.Errorf("got %v", err)
				}
			})
		}
		calls.Wait()

		ctx, cancel = context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		start := time.Now()
		if err := p.Shutdown(ctx); !errors.Is(err, context.DeadlineExceeded) || time.Since(start) != time.Second {
			t.Errorf("got %v after %v", err, time.Since(start))
		}
		<-p.Done()
		<-s.sent
	})
}

type panicking struct{ script }

func (panicking) Send([]byte) error { panic("broken") }

func TestAPanicInTheTransportEndsOnlyTheConnection(t *testing.T) {
	_, err := bus.Connect(t.Context(), panicking{script{closed: make(chan struct{})}}, nil)
	if !errors.Is(err, bus.ErrClosed) {
		t.Fatalf("got %v; want ErrClosed", err)
	}
}

func BenchmarkCall(b *testing.B) {
	broker := bustest.NewBroker()
	serve(b, broker, bus.Methods{"Add": add})
	client := connect(b, broker)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := client.Call(b.Context(), notes, "Add", 1, 2); err != nil {
			b.Fatal(err)
		}
	}
}
