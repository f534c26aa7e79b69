package eventjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tinyhumansai/tinyeventqueues/internal/jsonobject"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	least = `{"event_id":"1","source":"s","conversation_key":"c","sender":{"id":"u"},"kind":"message","received_at_ms":5}`
	full  = `{"event_id":"m-81","source":"channel:irc","conversation_key":"ops","thread_key":"t",` +
		`"sender":{"id":"ana","display":"Ána","is_self":false,"is_bot":true},"kind":"reply","addressed_to_agent":true,"is_direct":false,` +
		`"text":"<b>\"a\"\n\u0001😀","media":[{"kind":"image","uri":"u","mime":"image/png"},{"kind":"file","uri":"v"}],` +
		`"target_event_id":"m-80","group_key":"g","received_at_ms":18446744073709551615,` +
		`"raw":{"id":12345678901234567890123,"price":1.50},"raw_ref":{"uri":"r","content_type":"text/plain","size":0},` +
		`"severity":"warning","alert":{"key":"disk/db1","status":"resolved"}}`
)

// with returns the least event with more members. The first takes the place of
// any member of the same name.
func with(members string) string {
	name, _, _ := strings.Cut(members, ":")
	rest := regexp.MustCompile(","+regexp.QuoteMeta(name)+`:({[^}]*}|[^,}]*)`).ReplaceAllString(least, "")
	return rest[:len(rest)-1] + "," + members + "}"
}

// ingestOne decodes one event as the argument of Ingest.
func ingestOne(text string) error {
	_, err := DecodeIngest([]byte(`{"events":[` + text + `]}`))
	return err
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func marshal(t *testing.T, v any) []byte {
	t.Helper()
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		t.Fatal(err)
	}
	return bytes.TrimSpace(b.Bytes())
}

func mustDecode(t testing.TB, text string) event.Event {
	t.Helper()
	e, err := DecodeEvent([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func roundTrip(t *testing.T, e *event.Event) {
	t.Helper()
	encoded := AppendEvent(nil, e)
	if size, err := Check(e); err != nil || size != len(encoded) {
		t.Fatalf("Check = %d, %v; the encoding is %d bytes", size, err, len(encoded))
	}
	if diff := cmp.Diff(*e, mustDecode(t, string(encoded))); diff != "" {
		t.Fatalf("changed by a round trip:\n%s", diff)
	}
}

func wantError(t *testing.T, err error, path, why string) {
	t.Helper()
	var e *Error
	if !errors.As(err, &e) || e.Path != path || !strings.Contains(e.Why, why) {
		t.Errorf("got %v, want %s: …%s…", err, path, why)
	} else if strings.Contains(e.Error(), "secret") {
		t.Errorf("%q quotes the payload", err)
	}
}

func TestEncodingMatchesTheStructTags(t *testing.T) {
	e := mustDecode(t, full)
	if got := string(AppendEvent(nil, &e)); got != full {
		t.Errorf("got  %s\nwant %s", got, full)
	}
	for _, turn := range []event.Turn{
		{ID: "a", Lane: event.LaneDigest, Events: []event.Event{}, Attempt: 1},
		{ID: "b", Conversation: "c", Thread: "t", Events: []event.Event{e, mustDecode(t, least)}, Context: []event.Event{e}, PlatformAcks: []event.Ref{e.Ref()}},
	} {
		if got, want := AppendTurn(nil, &turn), marshal(t, turn); !bytes.Equal(got, want) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	for _, results := range [][]event.IngestResult{
		{},
		{{Event: e.Ref(), Disposition: event.Accepted}, {Disposition: event.Duplicate, Reason: event.ReasonDuplicate, AckPlatform: true}},
	} {
		got, err := Encode(results)
		if want := marshal(t, results); err != nil || !bytes.Equal(got, want) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestDecodeIgnores(t *testing.T) {
	want := mustDecode(t, least)
	for _, members := range []string{
		`"thread_key":null,"target_event_id":null,"group_key":null,"raw":null,"raw_ref":null,"media":[]`,
		`"severity":"sev2","alert":"yes"`,
		`"severity":[3],"alert":{"title":"hello"}`,
		`"severity":null,"alert":null`,
		`"Text":"a","EVENT_ID":7,"later":{"a":[1,true,false,null]}`,
		`"sender":{"\u0069d":"u","display":null}`,
	} {
		if diff := cmp.Diff(want, mustDecode(t, with(members))); diff != "" {
			t.Errorf("%s changed the event:\n%s", members, diff)
		}
	}
}

func TestDecodeKeeps(t *testing.T) {
	data := []byte(with(`"thread_key":"","text":"\ud83d\ude00\/","raw": { "a b":"\u0041", "a b" : [ 1.0e2, 1e-999, ` + nested(98) + ` ] }`))
	e, err := DecodeEvent(data)
	clear(data)
	if err != nil || *e.Thread != "" || e.Text != "😀/" || string(e.Raw) != `{"a b":"\u0041","a b":[1.0e2,1e-999,`+nested(98)+`]}` {
		t.Errorf("got %+v, %v", e, err)
	}
}

func TestDecodeRefuses(t *testing.T) {
	for _, tt := range []struct{ in, path, why string }{
		{``, "", "ends too soon"},
		{`"secret"`, "", "must be an object, not a string"},
		{least + `x`, "", "character at byte 109"},
		{`{'a':1}`, "", "character at byte 2"},
		{`{"a" 1}`, "(unknown field)", "character at byte 6"},
		{`{"a":1 "b":2}`, "", "character at byte 8"},
		{strings.Replace(least, "event_id", "Event_ID", 1), "event_id", "is required"},
		{with(`"sender":{}`), "sender.id", "is required"},
		{with(`"sender":{"id":7}`), "sender.id", "must be a string, not a number"},
		{with(`"sender":[]`), "sender", "not an array"},
		{with(`"kind":"secret"`), "kind", "must be one of"},
		{with(`"kind":true`), "kind", "not a boolean"},
		{with(`"text":null`), "text", "must not be null"},
		{with(`"media":null`), "media", "must not be null"},
		{with(`"is_direct":{}`), "is_direct", "true or false, not an object"},
		{with(`"media":[{"kind":"a","uri":"b","x":1},{"kind":"a"}]`), "media[1].uri", "is required"},
		{with(`"raw_ref":{"x":1,"uri":"u","size":-1}`), "raw_ref.size", "whole number"},
		{with(`"received_at_ms":1.5`), "received_at_ms", "whole number"},
		{with(`"received_at_ms":"soon"`), "received_at_ms", "whole number"},
		{with(`"received_at_ms":1e999999999`), "received_at_ms", "whole number"},
		{with(`"received_at_ms":1800000000000.0000001`), "received_at_ms", "whole number"},
		{with(`"received_at_ms":1` + strings.Repeat("0", 99)), "received_at_ms", "whole number"},
		{with(`"media":[null]`), "media[0]", "must not be null"},
		{with("\"media\":{\"secret\":\"\xff\"},\"is_direct\":null"), "media", "invalid UTF-8"},
		{with(`"received_at_ms":18446744073709551616`), "received_at_ms", "whole number"},
		{with(`"received_at_ms":05`), "", "invalid JSON"},
		{with("\"text\":\"secret\xc3\""), "text", "invalid UTF-8"},
		{with("\"text\":\"a\nb\""), "text", "unexpected character"},
		{with(`"text":"\x"`), "text", "a bad escape"},
		{`{"text":"secret`, "text", "ends too soon"},
		{with(`"text":"secret\ud83d"`), "text", "lone surrogate"},
		{with(`"raw":{"\ude00":1}`), "raw", "lone surrogate"},
		{with(`"raw":[1.]`), "raw", "invalid JSON"},
		{with(`"raw":[1e]`), "raw", "invalid JSON"},
		{with(`"raw":[1 2]`), "raw", "invalid JSON"},
		{with(`"raw":-1.8e308`), "raw", "64-bit float"},
		{with(`"raw":` + strings.Repeat("9", 309)), "raw", "64-bit float"},
		{with(`"raw":0.` + strings.Repeat("0", 100_000) + `1e1000000`), "raw", "64-bit float"},
		{with(`"raw":` + nested(101)), "raw", "limit of 100 levels"},
		{with(`"secret":` + strings.Repeat("[", 1<<22)), "(unknown field)", "nesting"},
		{with(`"text":"` + strings.Repeat("a", MaxEventBytes) + `"`), "", "limit of 512 KiB"},
	} {
		_, err := DecodeEvent([]byte(tt.in))
		wantError(t, err, tt.path, tt.why)
	}
}

func TestAFileMaySpellTimeAndKindInAnyWayButACallMayNot(t *testing.T) {
	for _, spelling := range []string{`1.8e12`, `1800000000000.0`, `"1800000000000"`, `"1.8E+12"`, `18000000000000e-1`} {
		text := with(`"received_at_ms":` + spelling)
		if got := mustDecode(t, text).ReceivedAtMS; got != 1_800_000_000_000 {
			t.Errorf("%s was read as %d", spelling, got)
		}
		wantError(t, ingestOne(text), "events[0].received_at_ms", "whole number")
	}
	text := with(`"kind":"MeSSage"`)
	if got := mustDecode(t, text).Kind; got != event.KindMessage {
		t.Errorf("the kind was read as %q", got)
	}
	wantError(t, ingestOne(text), "events[0].kind", "must be one of")
}

func TestARepeatedKeyIsRefused(t *testing.T) {
	for members, path := range map[string]string{
		`"text":"a","t\u0065xt":"b"`:                  "text",
		`"raw":{"a":1,"a":2},"raw":2`:                 "raw",
		`"sender":{"id":"a","id":"b"}`:                "sender.id",
		`"media":[{"kind":"a","uri":"b","kind":"c"}]`: "media[0].kind",
		`"secret":1,"secret":2`:                       "(unknown field)",
	} {
		_, err := DecodeEvent([]byte(with(members)))
		wantError(t, err, path, "is repeated")
		wantError(t, ingestOne(with(members)), "events[0]."+path, "is repeated")
	}
	_, err := DecodeIngest([]byte(`{"events":[],"events":[]}`))
	wantError(t, err, "events", "is repeated")
}

func TestEmptyValuesThatDifferFromAbsentOnesSurvive(t *testing.T) {
	for _, members := range []string{`"thread_key":""`, `"raw":{}`, `"raw":[]`, `"raw":""`, `"raw":{"a":"\u0041<","a":2}`} {
		e := mustDecode(t, with(members))
		roundTrip(t, &e)
	}
}

func TestDecodeIngest(t *testing.T) {
	batch := func(n int, last string) []byte {
		return []byte(`{"x":1,"events":[` + strings.Repeat(least+",", n-1) + last + `]}`)
	}
	if events, err := DecodeIngest(batch(MaxEvents, full)); err != nil || len(events) != MaxEvents || events[MaxEvents-1].ID != "m-81" {
		t.Errorf("got %d events, %v", len(events), err)
	}
	_, err := DecodeIngest(batch(MaxEvents+1, least))
	wantError(t, err, "events", "limit of 10000 events")
	_, err = DecodeIngest(batch(4, with(`"sender":{"id":null}`)))
	wantError(t, err, "events[3].sender.id", "must not be null")
	_, err = DecodeIngest([]byte(`{}`))
	wantError(t, err, "events", "is required")
	if err := jsonobject.Within("events", io.EOF); !errors.Is(err, io.EOF) {
		t.Errorf("Within hid an error of another type: %v", err)
	}
}

func TestCheck(t *testing.T) {
	for path, damage := range map[string]func(*event.Event){
		"kind":           func(e *event.Event) { e.Kind = "" },
		"severity":       func(e *event.Event) { e.Severity = "secret" },
		"alert.key":      func(e *event.Event) { e.Alert.Key = "" },
		"alert.status":   func(e *event.Event) { e.Alert.Status = "secret" },
		"sender.display": func(e *event.Event) { e.Sender.Display = "secret\xff" },
		"media[1].uri":   func(e *event.Event) { e.Media[1].URI = "\xed\xa0\x80" },
		"raw":            func(e *event.Event) { e.Raw = []byte(`{} {}`) },
	} {
		e := mustDecode(t, full)
		damage(&e)
		_, err := Check(&e)
		wantError(t, err, path, "")
	}

	e := event.Event{Kind: event.KindMessage, Text: "<"}
	size, _ := Check(&e)
	e.Text += strings.Repeat("<", MaxEventBytes-size)
	roundTrip(t, &e)
	e.Text += "<"
	_, err := Check(&e)
	wantError(t, err, "", "524289 bytes")
}

func TestDecodeReplies(t *testing.T) {
	for reply, want := range map[string]event.Answer{
		`{"detail":5,"status":"accepted"}`:   {Status: event.StatusAccepted},
		`{"status":"retry","after_ms":null}`: {Status: event.StatusRetry},
		`{"after_ms":0,"status":"retry"}`:    {Status: event.StatusRetry, AfterMS: new(uint64)},
		`{"status":"rejected","detail":"n"}`: {Status: event.StatusRejected, Detail: "n"},
	} {
		if got, err := DecodeAnswer([]byte(reply)); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s: got %+v, %v", reply, got, err)
		}
	}
	for reply, path := range map[string]string{
		`null`: "", `{"status":"Accepted"}`: "status", `{"status":"rejected"}`: "detail", `{"status":"retry","after_ms":-1}`: "after_ms",
	} {
		_, err := DecodeAnswer([]byte(reply))
		wantError(t, err, path, "")
	}
	if class, err := DecodeClass([]byte(`{"class":"urgent"}`)); class != event.ClassUrgent || err != nil {
		t.Errorf("got %q, %v", class, err)
	}
	_, err := DecodeClass([]byte(`{"class":"secret"}`))
	wantError(t, err, "class", "must be one of")
}

const typical = `{"event_id":"1800000000.000100","source":"channel:slack","conversation_key":"C024BE91L","sender":{"id":"U2147483697",` +
	`"is_self":false,"is_bot":false},"kind":"message","addressed_to_agent":false,"is_direct":false,` +
	`"text":"the nightly export is stuck again, can someone look?","received_at_ms":1800000000000}`

func BenchmarkCheck(b *testing.B) {
	e := mustDecode(b, typical)
	for b.Loop() {
		if _, err := Check(&e); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkDecodeEvent(b *testing.B) {
	data := []byte(typical)
	for b.Loop() {
		if _, err := DecodeEvent(data); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkDecodeIngest(b *testing.B) {
	data := []byte(`{"events":[` + strings.Repeat(typical+",", 99) + typical + `]}`)
	for b.Loop() {
		if _, err := DecodeIngest(data); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkAppendEvent(b *testing.B) {
	e := mustDecode(b, typical)
	var out []byte
	for b.Loop() {
		out = AppendEvent(out[:0], &e)
	}
}
