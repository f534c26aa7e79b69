package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/tinyhumansai/tinyeventqueues/internal/textfile"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/normalize"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func line(id int) string {
	return fmt.Sprintf(`{"event_id":"%d","source":"s","conversation_key":"c","sender":{"id":"u"},"kind":"message","received_at_ms":5}`+"\n", id)
}

// list reads text from a file, or else from standard input, and lists each event and error.
func list(t *testing.T, request normalize.Request, path, text string) string {
	t.Helper()
	var got []string
	r := Reader{Stdin: strings.NewReader(text), Request: request, Now: func() int64 { return 1 }, Warn: func(s string) { got = append(got, s) }}
	if path != Stdin {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	r.Paths = []string{path}
	for e, err := range r.Events(t.Context()) {
		if err != nil {
			got = append(got, strings.TrimPrefix(err.Error(), Name(path)))
		} else {
			got = append(got, e.Source+" "+e.ID)
		}
	}
	return strings.Join(got, "|")
}

func TestEvents(t *testing.T) {
	file := filepath.Join(t.TempDir(), "f")
	arrival := func(at, id int) string { return fmt.Sprintf(`{"journal":1,"at_ms":%d,"event":%s}`, at, line(id)) }
	records := arrival(20, 1) + `{"journal":1,"dropped":2}` + arrival(10, 2)
	for _, tt := range []struct{ path, text, want string }{
		{file, line(1) + "oops\n" + strings.Replace(line(2), `"u"`, "7", 1) + line(3), "s 1|:2: expected a JSON object|:3: sender.id: must be a string, not a number|s 3"},
		{file, `{"journal":"x",` + line(1)[1:], "s 1"},
		{file, records + `{"jour`, "the journal has gaps: 2 lines never written, and 0 unreadable|s 2|s 1"},
		{file, `{"event":` + line(1) + `, "journal": 1}`, "s 1"},
		{Stdin, records, "s 1|s 2"},
		{file, "\xff\xfe\x00\x00", ": the file is UTF-32, UTF-16 without a byte-order mark, or not text; save it as UTF-8"},
	} {
		if got := list(t, normalize.Request{}, tt.path, tt.text); got != tt.want {
			t.Errorf("got  %s\nwant %s", got, tt.want)
		}
	}
}

func TestRequests(t *testing.T) {
	got := list(t, normalize.Request{Format: Requests, Source: "flag"}, Stdin, `
		{"format":"github","source":"own","headers":{"x-github-delivery":"d1"},"body":"{\"zen\":\"a\"}"}
		{"format":"github","headers":{"X-GitHub-Delivery":"d2"},"body":{"zen":"b"}}
		{"body":{}}
		{"format":"json"}
		{"format":"json","source":"","body":{}}
		{"format":"json","headers":{"a":1}}
		{"format":"json","body":"\ud800"}`)
	want := "own d1|flag d2|:4: format: is required|:5: body: is required|:6: source: is required|" +
		":7: headers.a: must be a string, not a number|:8: holds a lone surrogate, which is half a character"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestRecordedRequestsKeepTheirTimesAndRoles(t *testing.T) {
	r := Reader{Request: normalize.Request{Format: Requests, Source: "s", Agent: normalize.Agent{ID: "900"}}, Now: func() int64 { return 7 }}
	r.Stdin = strings.NewReader(`
		{"format":"discord","received_at_ms":1800000000000,"body":{"t":"GUILD_CREATE","d":{"roles":[{"id":"55","tags":{"bot_id":"900"}}]}}}
		{"format":"discord","received_at_ms":"1.9e12","body":{"t":"MESSAGE_CREATE","d":{"id":"5","channel_id":"2","mention_roles":["55"]}}}
		{"format":"json","body":{}}
		{"format":"json","received_at_ms":1.5,"body":{}}`)
	var got []string
	r.Paths = []string{Stdin}
	for e, err := range r.Events(t.Context()) {
		got = append(got, fmt.Sprint(e.ReceivedAtMS, e.Addressed, err))
	}
	want := "1800000000000 false <nil>|1900000000000 true <nil>|7 false <nil>|" +
		"0 false (standard input):5: received_at_ms: must be a whole number of milliseconds since 1970"
	if got := strings.Join(got, "|"); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestBatchesKeepWhatWasTakenFromAPipe(t *testing.T) {
	const n = 3 * batchEvents
	in, out := io.Pipe()
	defer out.Close()
	ctx, cancel := context.WithCancel(t.Context())
	var text strings.Builder
	for i := range n {
		text.WriteString(line(i))
	}
	go func() {
		_, _ = io.WriteString(out, text.String())
		_, _ = io.WriteString(out, "\n") // returns once all before it has been handed on
		cancel()
	}()
	stored := 0
	err := (&Reader{Paths: []string{Stdin}, Stdin: in}).Batches(ctx, func(events []event.Event) error {
		if len(events) > batchEvents || events[0].ID != fmt.Sprint(stored) {
			t.Errorf("after %d events, a batch of %d from %s", stored, len(events), events[0].ID)
		}
		stored += len(events)
		return nil
	}, func(err error) { t.Error(err) })
	if !errors.Is(err, context.Canceled) || stored != n {
		t.Errorf("stored %d of %d, and then: %v", stored, n, err)
	}
}

func TestBatchesStopAtAFailure(t *testing.T) {
	calls := 0
	r := Reader{Paths: []string{Stdin}, Stdin: strings.NewReader(strings.Repeat(line(1), 5*batchEvents))}
	err := r.Batches(t.Context(), func([]event.Event) error {
		calls++
		return io.ErrShortWrite
	}, nil)
	if !errors.Is(err, io.ErrShortWrite) || calls != 1 {
		t.Errorf("%d calls, and then: %v", calls, err)
	}
}

func FuzzRequests(f *testing.F) {
	f.Add(`{"format":"json","source":"s","body":"{}","agent":{"id":"a"}}`)
	f.Fuzz(func(t *testing.T, text string) {
		r := Reader{Request: normalize.Request{Format: Requests}, Now: func() int64 { return 1 }}
		events, _ := r.decode(textfile.Object{Data: []byte(text)})
		for i := range events {
			if _, err := eventjson.Check(&events[i]); err != nil {
				t.Error(err)
			}
		}
	})
}
