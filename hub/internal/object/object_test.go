package object

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestMembers(t *testing.T) {
	var o Object
	text := "{\"a\": 1, \"\\u0061\": \"caf\\u00e9\", \"n\": 1.50e3, \"cut\": \"\\ud83d\", \"in\": {\n \"x\": [1, \"a b\"]}}"
	if err := o.Parse([]byte(text)); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"a": "café", "n": "1.50e3", "cut": "\uFFFD", "in": "", "absent": ""} {
		if got := o.Get(name).Text(); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	if !o.Has("a", "in") || o.Has("a", "x") {
		t.Error("Has is wrong")
	}
	if got, want := string(o.AppendWithout(nil, "a")), `{"n":1.50e3,"cut":"\ud83d","in":{"x":[1,"a b"]}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if err := o.Parse([]byte("{\"a\":\"caf\xe9\"}")); !errors.Is(err, ErrEncoding) {
		t.Errorf("Latin-1: %v", err)
	}
}

func TestAppendValue(t *testing.T) {
	deep := strings.Repeat("[", maxDepth+1) + strings.Repeat("]", maxDepth+1)
	wide := "[" + strings.Repeat("[],", maxDepth) + "[]]"
	for text, want := range map[string]string{
		" [1,\n2] ": "[1,2]", "": `""`, "1 2": `"1 2"`, `{"a":`: `"{\"a\":"`, "\"\xff\"": "\"\\\"\uFFFD\\\"\"",
		deep: `"` + deep + `"`, wide: wide,
	} {
		if got := string(AppendValue([]byte(">"), []byte(text))); got != ">"+want {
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
	var o Object
	f.Fuzz(func(t *testing.T, data []byte) {
		want := decode(data)
		if err := o.Parse(data); (err == nil) != (want != nil) {
			t.Fatalf("Parse gives %v, and encoding/json %v", err, want)
		}
		if line := o.AppendWithout(nil); want != nil && (!reflect.DeepEqual(decode(line), want) || bytes.ContainsAny(line, "\r\n")) {
			t.Errorf("written as %q", line)
		}
	})
}
