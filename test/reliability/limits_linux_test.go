package reliability

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	mib       = 1 << 20
	memoryCap = 1024 * mib
)

var backlog = flag.Int("backlog", 2000, "the limit on pending events to fill; 5000000 is the shipped one")

// capped starts a host that dies if it asks for more than memoryCap. The cap on
// time is waitTimeout, for each call.
func capped(t *testing.T, b blob) *host {
	t.Parallel()
	h := newHost(t)
	// Each thread's stack counts, and their number follows the processors'.
	h.options.Env = append(h.options.Env, "GOMAXPROCS=4")
	h.start(b)
	must(t, unix.Prlimit(h.PID(), unix.RLIMIT_DATA, &unix.Rlimit{Cur: memoryCap, Max: memoryCap}, nil))
	t.Cleanup(func() {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", h.PID())) // If it has died, kill says so.
		t.Logf("peak memory %s", regexp.MustCompile(`VmHWM.*`).Find(status))
	})
	return h
}

// sized returns a message of about this many bytes of JSON, and no more.
func sized(id string, bytes int) event.Event {
	e := message(id)
	e.Text += strings.Repeat(" ", bytes-len(encode(e)))
	return e
}

// withRaw returns the argument of an Ingest of one event, as it is given.
func withRaw(id, raw string) string {
	return `{"events":[{"raw":` + raw + `,` + string(encode(message(id))[1:]) + `]}`
}

func TestTheLimitsOfOneCall(t *testing.T) {
	h := capped(t, onStore(storePath(t)).paused())
	raw := newRawCaller(h)
	many := func(n int, item string) string { return "[" + strings.Repeat(item+",", n-1) + item + "]" }
	small := `{"event_id":"1","source":"s","conversation_key":"c","sender":{"id":"u"},"kind":"message","received_at_ms":0}`
	for _, c := range []struct{ name, argument, words string }{
		{"one event too many", `{"events":` + many(10_001, small) + `}`, "10000"},
		{"a frame full of events", `{"events":` + many(140_000, small) + `}`, "10000"},
		{"millions of empty events", `{"events":` + many(5_000_000, "{}") + `}`, "events"},
		{"an event a little too large", string(encode(object{"events": []event.Event{sized("e", 513<<10)}})), "events[0]"},
		{"an event as large as a frame", withRaw("e", `"`+strings.Repeat(" ", 15*mib)+`"`), "512"},
		{"a frame full of attachments", withRaw("e", `0,"media":`+many(700_000, `{"kind":"","uri":""}`)), "512"},
		{"one level too deep", withRaw("e", nested(101)), "events[0].raw"},
		{"a frame full of levels", withRaw("e", nested(8_000_000)), "nesting"},
		{"a number beyond float64", withRaw("e", "1"+strings.Repeat("0", 400_000)), "events[0].raw"},
	} {
		t.Run(c.name, func(t *testing.T) { wantError(t, raw.ingest(c.argument), "BadArguments", c.words) })
	}
	// No broker forwards this one, and it is not even read, so it has no reply.
	h.Inject(raw.frame(withRaw("e", `0,"later":"`+strings.Repeat(" ", 64*mib)+`"`)))
	equal(t, "events stored by all that", h.stats().Accepted, 0)

	h.ingest(event.Accepted, messages("many", 10_000, 0)...)
	h.ingest(event.Accepted, sized("large", 512<<10))
	must(t, raw.ingest(withRaw("deep", nested(100))))
	must(t, raw.ingest(`{"later":"`+strings.Repeat(" ", 16*mib-1024)+`",`+withRaw("padded", "0")[1:]))
	equal(t, "events stored", h.stats().Accepted, 10_003)
}

// A reply repeats each source and id, so escapes could make it outgrow a frame
// when the call did not, and the caller would never learn what was accepted.
func TestTheLargestReply(t *testing.T) {
	h := capped(t, onStore(storePath(t)).paused())
	name := strings.Repeat("<\u2028"+`\b`, 101)
	events := make([]string, 10_000)
	for i := range events {
		events[i] = fmt.Sprintf(`{"event_id":"%d%s","source":"%[2]s","conversation_key":"c","sender":{"id":"u"},"kind":"message","received_at_ms":0}`, i, name)
	}
	must(t, newRawCaller(h).ingest(`{"events":[`+strings.Join(events, ",")+`]}`))
	equal(t, "events stored", h.stats().Accepted, 10_000)
}

func TestTurnsAreCutToFitAFrame(t *testing.T) {
	h := capped(t, onStore(storePath(t)).paused())
	h.answer = func(event.Turn) event.Answer {
		return event.Answer{Status: event.StatusRejected, Detail: strings.Repeat("x", mib)}
	}
	var sent, got []string
	for i := range 36 {
		e := sized(fmt.Sprint(i), 512<<10-100)
		e.Conversation, sent = "one", append(sent, e.ID)
		h.ingest(event.Accepted, e)
	}
	h.await("the turns", func() bool {
		call[object](h, "Drain", object{})
		return h.stats().Held.Total() == 0
	})
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, turn := range h.turns {
		if size := len(encode(turn)); size > 8*mib {
			t.Errorf("a turn has %d bytes", size)
		}
		for _, e := range turn.Events {
			got = append(got, e.ID)
		}
	}
	equal(t, "the events in order", fmt.Sprint(got), fmt.Sprint(sent))
	page := call[event.DeadPage](h, "ListDead", object{"limit": 10})
	equal(t, "the first dead letter's events", len(call[event.DeadLetter](h, "GetDead", object{"id": page.Dead[0].ID}).Turn.Events), len(h.turns[0].Events))
}

func TestTheLimitOnNames(t *testing.T) {
	h := capped(t, onStore(storePath(t)))
	for bytes, want := range map[int]event.Disposition{512: event.Accepted, 513: event.Dropped, 400 << 10: event.Dropped} {
		for field := range 5 {
			e := message(fmt.Sprint(bytes, "-", field))
			e.Thread = new("t")
			*[]*string{&e.ID, &e.Source, &e.Conversation, &e.Sender.ID, e.Thread}[field] = strings.Repeat("x", bytes)
			h.ingest(want, e)
		}
	}
	equal(t, "events delivered", h.settle().Outcomes.Delivered, 5)
}

// Events gather for a distant tick, until an urgent one releases them all.
func TestTheLimitOnEventsInATurn(t *testing.T) {
	h := capped(t, onStore(storePath(t)).
		with("pipeline.lanes.background.cadence", "every(8000h)").
		with("pipeline.salience.thresholds", object{"interactive": 70, "actionable": 69, "background": 0}))
	events := messages("m", 30_001, 0)
	for i := range events {
		events[i].Conversation = "one"
		if i < 30_000 {
			events[i].Kind, events[i].Direct = event.KindNotification, false
		}
	}
	for part := range slices.Chunk(events, 10_000) {
		h.ingest(event.Accepted, part...)
	}
	h.settle()
	h.mu.Lock()
	defer h.mu.Unlock()
	var sizes []int
	for _, turn := range h.turns {
		sizes = append(sizes, len(turn.Events))
	}
	equal(t, "the events in each turn", fmt.Sprint(sizes), "[10000 10000 10000 1]")
}

func TestTheLimitOnPendingEvents(t *testing.T) {
	h := capped(t, onStore(storePath(t)).paused().with("attention.limits.backlog_events", *backlog))
	for left := *backlog - 1; left > 0; left -= 10_000 {
		h.ingest(event.Accepted, messages(fmt.Sprint(left), min(left, 10_000), 0)...)
	}
	refuse := func(n int) {
		_, err := h.tryIngest(messages("over", n, 0)...)
		wantError(t, err, "Error.Failed", "limits.backlog_events")
	}
	refuse(10_000)
	refuse(2)
	h.ingest(event.Accepted, message("last"))
	refuse(1)
	h.ingest(event.Duplicate, message("last"))
	equal(t, "events stored", h.stats().Accepted, uint64(*backlog))
}

func TestTheLimitOnPendingBytesCountsDeadLetters(t *testing.T) {
	h := capped(t, onStore(storePath(t)).with("attention.limits.backlog_bytes", mib))
	h.answer = func(event.Turn) event.Answer { return event.Answer{Status: event.StatusRejected, Detail: "no"} }
	_, err := h.tryIngest(messages("over", 30, 500<<10)...)
	wantError(t, err, "Error.Failed", "limits.backlog_bytes")
	h.ingest(event.Accepted, sized("a", mib/2-10), sized("b", mib/2-10))
	equal(t, "outcomes", h.settle().Outcomes, event.OutcomeCounts{Dead: 2})
	_, err = h.tryIngest(message("c"))
	wantError(t, err, "Error.Failed", "limits.backlog_bytes")
	call[object](h, "PurgeDead", object{"all": true})
	h.ingest(event.Accepted, message("c"))
}

func TestTheLimitOnRememberedEvents(t *testing.T) {
	h := capped(t, onStore(storePath(t)).with("attention.limits.remembered_events", 300))
	events := echoes("echo", 10_000)
	h.ingest(event.Accepted, events[:300]...)
	equal(t, "forgotten at the limit", h.settle().Forgotten, 0)
	h.ingest(event.Accepted, events[300:]...)
	h.await("the oldest to be forgotten", func() bool { return h.settle().Forgotten == 9700 })
	h.ingest(event.Duplicate, events[9700:]...)
	h.ingest(event.Accepted, events[9699])
}

// These have no limit in the design, other than the frame.
func TestLargeArgumentsOfOtherMethods(t *testing.T) {
	h := capped(t, onStore(storePath(t)))
	large := strings.Repeat("x", 4*mib)
	for member, argument := range map[string]object{
		"AddSilence":    {"silence": object{"source": "web:*", "until_ms": 9e12, "comment": large}},
		"RemoveSilence": {"id": large},
		"GetDead":       {"id": large},
		"RedriveAll":    {"ids": slices.Repeat([]string{"teq.dead/1"}, 200_000)},
		"Explain":       {"event": event.Ref{Source: "s", ID: large}},
		"Configure":     {"config": object{large: 1}},
		"IngestRaw":     {"format": "json", "source": "s", "body": nested(2 * mib)},
	} {
		reply, err := try[json.RawMessage](h, member, argument)
		if size := len(reply) + len(fmt.Sprint(err)); size > 8192 || strings.Contains(fmt.Sprint(err), "deadline") {
			t.Errorf("%s answered with %d bytes: %.200v", member, size, err)
		}
	}
	h.ingest(event.Accepted, message("after"))
	equal(t, "outcomes", h.settle().Outcomes, event.OutcomeCounts{Delivered: 1})
}
