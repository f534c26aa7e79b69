package compat

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/bus/bustest"
	"github.com/tinyhumansai/tinyeventqueues/internal/testkit/testlibrary"
)

const framesFile = "testdata/frames.jsonl"

var record = flag.Bool("record", false, "fill in the replies that "+framesFile+" lacks")

// An exchange is one line of the recording.
type exchange struct {
	Call      json.RawMessage `json:"call"` // a whole frame
	Callbacks []callback      `json:"callbacks,omitempty"`
	Reply     json.RawMessage `json:"reply,omitempty"`
}

// A callback is what the module asks of the host before it replies.
type callback struct {
	Member string          `json:"member"`
	Body   json.RawMessage `json:"body,omitempty"`
	Answer json.RawMessage `json:"answer"`
}

func TestRecordedFramesAreStillAnswered(t *testing.T) {
	p := newPlayer(t)
	var recording bytes.Buffer
	for line := range bytes.Lines(read(t, framesFile)) {
		var want exchange
		must(t, json.Unmarshal(line, &want))
		got := encode(t, p.play(want))
		switch {
		case want.Reply != nil:
			covers(t, got, line, p.allowed)
		case *record:
			line = slices.Concat(got, []byte("\n"))
		default:
			t.Errorf("no reply is recorded for %s; run with -record", want.Call)
		}
		recording.Write(line)
	}
	for _, method := range p.module.Manifest.Provides[0].Methods {
		if !bytes.Contains(recording.Bytes(), []byte(`"member":"`+method+`"`)) {
			t.Errorf("add a call of %s to %s, and run with -record", method, framesFile)
		}
	}
	if *record {
		must(t, os.WriteFile(framesFile, recording.Bytes(), 0o600))
	}
}

// A player plays the host's side of a recording to the built library.
type player struct {
	t         *testing.T
	module    *bustest.Module
	conn      bus.Transport
	renamings []string // pairs of a recorded id and this run's, as JSON

	mu       sync.Mutex
	expected []callback // each is filled in as it comes
}

func newPlayer(t *testing.T) *player {
	broker := bustest.NewBroker()
	t.Cleanup(broker.Close)
	p := &player{t: t, conn: broker.Attach()}
	host, err := broker.Connect(t.Context())
	must(t, err)
	const name = "ai.tinyhumans.tinyeventqueues.Host"
	host.Export("/ai/tinyhumans/tinyeventqueues/Host", name, bus.Methods{
		"Deliver": p.serve("Deliver"), "ClassifySalience": p.serve("ClassifySalience"),
	})
	must(t, host.RequestName(t.Context(), name))
	blob := map[string]any{"storage": "sqlite:" + filepath.Join(t.TempDir(), "store.db"), "timer": map[string]bool{"enabled": false}}
	// The recorded caller is not the host, so it takes the upgrade step in the changelog.
	blob["operators"] = []string{":1.1"} // the first connection, p.conn
	p.module, err = broker.Load(t.Context(), testlibrary.Options(t), encode(t, blob))
	must(t, err)
	t.Cleanup(p.module.Kill)
	return p
}

func (p *player) serve(member string) bus.Method {
	return func(_ context.Context, call *bus.Call) (any, error) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if len(p.expected) == 0 {
			p.t.Errorf("%s is not in the recording: %s", member, call.Body)
			return nil, bus.Failed
		}
		c := &p.expected[0]
		c.Member, c.Body, p.expected = member, bytes.Clone(call.Body), p.expected[1:]
		return c.Answer, nil
	}
}

// play sends the call, and returns the exchange as it goes now.
func (p *player) play(want exchange) exchange {
	got := exchange{Call: want.Call, Callbacks: slices.Clone(want.Callbacks)}
	p.mu.Lock()
	p.expected = got.Callbacks
	p.mu.Unlock()

	defer time.AfterFunc(time.Minute, func() { p.conn.Close() }).Stop()
	must(p.t, p.conn.Send([]byte(strings.NewReplacer(p.renamings...).Replace(string(want.Call)))))
	var err error
	got.Reply, err = p.conn.Receive()
	must(p.t, err)

	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.expected) > 0 {
		p.t.Errorf("%s was not called for %s", p.expected[0].Member, want.Call)
	}
	return got
}

// allowed lets clocks, prose and opaque ids differ. An id that does is put in
// the place of the recorded one in later calls.
func (p *player) allowed(path string, got, want any) bool {
	_, isNumber := got.(json.Number)
	_, isText := got.(string)
	switch strings.TrimPrefix(path, ".reply") {
	case ".body.oldest_waiting_ms", ".header.serial", ".body.outcome.at_ms", ".body.at_ms", ".body.dead.at_ms",
		".body.events.arrived_at_ms", ".body.events.outcome.at_ms", ".body.turns.since_ms", ".body.turns.waiting.until_ms":
		return isNumber
	case ".body", ".body.why", ".header.sender", ".header.destination", ".body.events.why", ".body.turns.summary", ".body.latest":
		return isText
	case ".body.id", ".body.dead.id", ".body.next", ".body.dead_letter", ".body.silence.id", ".body.silences.id":
		p.renamings = append(p.renamings, string(encode(p.t, want)), string(encode(p.t, got)))
		return isText
	}
	return false
}
