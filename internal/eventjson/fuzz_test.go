package eventjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// escapes matches each escape of valid JSON, and captures a lone surrogate.
var escapes = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\.`)

// parseable restates the host's rules on top of encoding/json.
func parseable(data []byte, maxDepth int) bool {
	if !json.Valid(data) || !utf8.Valid(data) {
		return false
	}
	for _, m := range escapes.FindAllSubmatch(data, -1) {
		if m[1] != nil {
			return false
		}
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	for depth := 0; depth <= maxDepth; {
		token, err := dec.Token()
		if err != nil {
			return true
		}
		switch token := token.(type) {
		case json.Number:
			if _, err := strconv.ParseFloat(string(token), 64); err != nil {
				return false
			}
		case json.Delim:
			if depth++; token == '}' || token == ']' {
				depth -= 2
			}
		}
	}
	return false
}

func FuzzCheckRaw(f *testing.F) {
	for _, seed := range []string{
		full, ` [1, -0.5e+3, "a b\u00e9\ud83d\ude00", {"k" : null}] `, `"\ud800"`, `"\\ud800"`, `1e309`, `0e999`, `01`, "\"\xff\"",
		`1.7976931348623158e308`, `17.976931348623159e307`, nested(100), nested(101),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		size, err := CheckRaw(raw)
		if want := parseable(raw, MaxDepth); (err == nil) != want {
			t.Fatalf("CheckRaw(%q) = %v, but parseable = %v", raw, err, want)
		}
		if err != nil {
			return
		}
		var want bytes.Buffer
		if err := json.Compact(&want, raw); err != nil {
			t.Fatal(err)
		}
		if got := appendCompact(nil, raw, size); len(got) != size || string(got) != want.String() {
			t.Fatalf("compact = %q of size %d, want %q", got, size, &want)
		}
	})
}

// exactKeys removes what encoding/json would treat otherwise than the contract:
// keys in another case, and all but the last of a repeated key.
func exactKeys(t *testing.T, data json.RawMessage) json.RawMessage {
	var object map[string]json.RawMessage
	var array []json.RawMessage
	switch {
	case json.Unmarshal(data, &object) == nil && object != nil:
		for key, value := range object {
			if strings.Trim(key, "abcdefghijklmnopqrstuvwxyz_") != "" {
				delete(object, key)
			} else if key == "sender" || key == "media" || key == "raw_ref" {
				object[key] = exactKeys(t, value)
			}
		}
		return marshal(t, object)
	case json.Unmarshal(data, &array) == nil && array != nil:
		for i := range array {
			array[i] = exactKeys(t, array[i])
		}
		return marshal(t, array)
	}
	return data
}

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
		if !parseable(data, MaxDepth+3) {
			t.Fatalf("accepted %q", data)
		}
		var want event.Event
		if err := json.Unmarshal(exactKeys(t, data), &want); err != nil {
			t.Fatalf("accepted %q, which encoding/json refuses: %v", data, err)
		}
		if string(want.Raw) == "null" {
			want.Raw = nil
		}
		if len(want.Media) == 0 {
			want.Media = nil
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("differs from encoding/json:\n%s", diff)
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
		if !parseable(encoded, MaxDepth+1) {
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
