package eventjson

import (
	"encoding/json"
	"errors"
	"testing"
	"unicode/utf8"

	"github.com/tinyhumansai/tinyeventqueues/internal/portable"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func FuzzDecodeEvent(f *testing.F) {
	f.Add([]byte(full))
	f.Add([]byte(with(`"TEXT":"a","raw":null,"media":[],"sender":{"id":"\u0041","display":null}`)))
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := DecodeEvent(data)
		if err != nil {
			if !errors.As(err, new(*Error)) {
				t.Fatalf("error %v is a %T", err, err)
			}
			return
		}
		if !json.Valid(data) || !utf8.Valid(data) {
			t.Fatalf("accepted %q", data)
		}
		roundTrip(t, &got)
	})
}

func FuzzAppendEvent(f *testing.F) {
	f.Add("a\x00\"\\/\n\u2028<é", "\xff", []byte(` {"a": 1.50} `), uint64(10))
	f.Add("", "b", []byte(`{`), uint64(0))
	f.Add("\t", "b", []byte(`7`), uint64(1<<63))
	f.Fuzz(func(t *testing.T, a, b string, raw []byte, n uint64) {
		e := event.Event{
			ID: a, Source: b, Thread: &a, Sender: event.Sender{Display: b, Bot: n%2 == 0}, Kind: event.KindEdit, Text: a, Group: b,
			Media: []event.Media{{Kind: a}, {URI: b, MIME: a}}, ReceivedAtMS: n, Raw: raw, RawRef: &event.PayloadRef{ContentType: a, Size: &n},
		}
		encoded := AppendEvent(nil, &e)
		if portable.Check(encoded, MaxDepth+1) != nil {
			t.Fatalf("the host cannot parse %q", encoded)
		}
		if size, err := Check(&e); err == nil && size != len(encoded) {
			t.Fatalf("Check = %d, but %q is %d bytes", size, encoded, len(encoded))
		}
	})
}

func FuzzDecodeReplies(f *testing.F) {
	f.Add([]byte(`{"after_ms":5,"status":"retry","class":"fyi"}`))
	f.Add([]byte(`{"events":[` + full + `]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var object map[string]any
		refused := json.Unmarshal(data, &object)
		if a, err := DecodeAnswer(data); err == nil && (refused != nil || object["status"] != string(a.Status)) {
			t.Errorf("DecodeAnswer(%q) = %+v", data, a)
		}
		if c, err := DecodeClass(data); err == nil && (refused != nil || object["class"] != string(c)) {
			t.Errorf("DecodeClass(%q) = %q", data, c)
		}
		want, _ := object["events"].([]any)
		if events, err := DecodeIngest(data); err == nil && (refused != nil || len(events) != len(want)) {
			t.Errorf("DecodeIngest(%q) gave %d events", data, len(events))
		}
	})
}
