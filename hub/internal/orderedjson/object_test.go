package orderedjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/goccy/go-json/jsontext"
)

func TestMembers(t *testing.T) {
	text := "{\"a\": 1, \"\\u0061\": \"caf\\u00e9\", \"n\": 1.50e3, \"cut\": \"\\ud83d\", \"in\": {\n \"x\": [1, \"a b\"]}}"
	o, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"a": "café", "n": "1.50e3", "cut": "\uFFFD", "in": "", "absent": ""} {
		if got := o.Text(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	if !o.Has("a", "in") || o.Has("a", "x") {
		t.Error("Has is wrong")
	}
	if got, want := string(o.Without("a")), `{"n":1.50e3,"cut":"\ud83d","in":{"x":[1,"a b"]}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if _, err := Parse([]byte("{\"a\":\"caf\xe9\"}")); !errors.Is(err, ErrEncoding) {
		t.Errorf("Latin-1: %v", err)
	}
}

func TestAStructKeepsWhatPythonWrote(t *testing.T) {
	const text = `{"V":{"a":"\ud83d","a":1.0}}`
	var v struct{ V jsontext.Value }
	err := Unmarshal([]byte(text), &v)
	if got, _ := Marshal(v); err != nil || string(got) != text {
		t.Errorf("got %s, %v", got, err)
	}
	for text, want := range map[string]error{"{": ErrSyntax, "\"\xe9\"": ErrEncoding} {
		if err := Unmarshal([]byte(text), &v); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", text, err, want)
		}
	}
}

func TestValueOrString(t *testing.T) {
	deep := strings.Repeat("[", maxDepth+1) + strings.Repeat("]", maxDepth+1)
	wide := "[" + strings.Repeat("[],", maxDepth) + "[]]"
	for text, want := range map[string]string{
		" [1,\n2] ": "[1,2]", "": `""`, "1 2": `"1 2"`, `{"a":`: `"{\"a\":"`, "\"\xff\"": "\"\\\"\uFFFD\\\"\"",
		deep: `"` + deep + `"`, wide: wide,
	} {
		if got := string(ValueOrString([]byte(text))); got != want {
			t.Errorf("%.40q gives %.40s, want %.40s", text, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"a":[1,{"b":null}], "a":"\n"}`, `{}`, `[]`, `{"a"}`, `{"a":1,}`, `{"a":1}{}`, `{1:2}`, `{`} {
		f.Add([]byte(seed))
	}
	decode := func(data []byte) (m map[string]any) {
		d := json.NewDecoder(bytes.NewReader(data))
		if d.UseNumber(); !utf8.Valid(data) || !json.Valid(data) || d.Decode(&m) != nil {
			return nil
		}
		return m
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		want := decode(data)
		o, _ := Parse(data)
		if (o != nil) != (want != nil) {
			t.Fatalf("Parse gives %v, and encoding/json %v", o, want)
		}
		if line := o.Without(); want != nil && (!reflect.DeepEqual(decode(line), want) || bytes.ContainsAny(line, "\r\n")) {
			t.Errorf("written as %q", line)
		}
	})
}
