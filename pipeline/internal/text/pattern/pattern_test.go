package pattern_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	st "github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/stagetest"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/pattern"
)

func TestGlob(t *testing.T) {
	for glob, texts := range map[string][2][]string{ // those that match, and those that do not
		"dependabot*": {{"dependabot", "Dependabot[bot]"}, {"a dependabot", ""}},
		"*CVE-*":      {{"fixes\ncve-2026/1\n", "CVE-"}, {"CVE"}},
		"a*a":         {{"aa", "a/b/a"}, {"a", "ab"}},
		"a*b*c":       {{"abc", "acbc"}, {"acb"}},
		"ÉTÉ?[a]":     {{"été?[A]"}, {"étés[a]", "été?a"}},
	} {
		for i, want := range []bool{true, false} {
			for _, text := range texts[i] {
				st.Equal(t, glob+" on "+text, pattern.NewGlob(glob).Match(text), want)
			}
		}
	}
}

func TestAddress(t *testing.T) {
	for text, want := range map[string]string{
		"Ada <ada@x.example>": "ada@x.example", "ada@x.example": "ada@x.example", "<@U1>": "<@U1>", "a <b>": "a <b>", "": "",
		`"<ada@x.example>" <eve@y.example>`: "eve@y.example",
	} {
		st.Equal(t, text, pattern.Address(text), want)
	}
}

// full has a value at every path.
var full = event.Event{
	ID: "e1", Source: "webhook:github", Conversation: "c", Thread: new("t"), Kind: event.KindTrigger, Direct: true, Text: "Build\nfailed",
	Sender: event.Sender{ID: "Ada <ada@x.example>", Display: "Ada"}, Target: "e0", Group: "g", ReceivedAtMS: 5,
	Media:    []event.Media{{Kind: "file", URI: "u", MIME: "text/plain"}, {Kind: "image"}},
	Severity: event.SeverityCritical, Alert: &event.Alert{Key: "k", Status: "firing"},
	RawRef: &event.PayloadRef{URI: "u", ContentType: "c", Size: new(uint64(9))},
	Raw: json.RawMessage(`{"code": 5e2, "total": "19.90", "zip": "007", "id": 9007199254740993, "draft": false, "none": null,
		"labels": [{"name": "bug"}, {"name": "P0"}], "tags": ["a", "b", ["nested"]], "k8s": {"app.io/name": "db"}, "": {"code": 1}}`),
}

func matches(t *testing.T, e *event.Event, paths map[string][]string) bool {
	t.Helper()
	p, err := pattern.New(paths)
	st.Must(t, err)
	var subject pattern.Event
	subject.Reset(st.Message("another event, whose values must not linger"))
	p.Match(&subject)
	subject.Reset(e)
	return p.Match(&subject)
}

func TestConditions(t *testing.T) {
	for want, conditions := range map[bool][]string{
		true: {
			"source=WEBHOOK:*", "is_direct=true", "sender.is_bot=false", "kind=trigger", "severity=critical", "text=build*FAILED",
			"sender.id=ada@x.example", "sender.id=*@x.example", "sender.id=Ada <*", "media.kind=image", "alert.status=firing",
			"raw.code=500", "raw.code=>=500", "raw.code=< 501", "raw.code=>499.5", "raw.total=<=20", "raw.id=9007199254740993",
			"raw.draft=false", "raw.none=", "raw.missing=", "raw.k8s=*", "raw=*p0*",
			"raw.labels.name=p0", "raw.labels.1.name=p0", "raw.tags=b", "raw.k8s.app.io/name=db",
		},
		false: {
			"source=webhook", "is_direct=false", "text=", "raw.code=>500", "raw.code=<500", "raw.code=1", "raw.zip=7", "raw.id=9007199254740992",
			"raw.none=*", "raw.missing=*", "raw.code.deeper=*", "raw.labels.0.name=p0", "raw.tags=nested", "raw.k8s.app=*", "text=>1",
		},
	} {
		for _, condition := range conditions {
			path, glob, _ := strings.Cut(condition, "=")
			st.Equal(t, condition, matches(t, &full, map[string][]string{path: {glob}}), want)
		}
	}
	st.Equal(t, "one of a list, on every path", matches(t, &full, map[string][]string{"kind": {"edit", "trigger"}, "raw.code": {"500"}}), true)
	st.Equal(t, "all but one path", matches(t, &full, map[string][]string{"kind": {"trigger"}, "raw.code": {"404"}}), false)
}

// A field that is added to an event has to be added to the paths.
func TestEveryFieldOfAnEventHasAPath(t *testing.T) {
	var walk func(prefix string, of reflect.Type)
	walk = func(path string, of reflect.Type) {
		for of.Kind() == reflect.Pointer || of.Kind() == reflect.Slice {
			of = of.Elem()
		}
		if of.Kind() != reflect.Struct {
			st.Equal(t, path+" has a value", matches(t, &full, map[string][]string{path: {"*"}}), true)
			st.Equal(t, path+" in an empty event", matches(t, new(event.Event), map[string][]string{path: {"", "false", "0"}}), true)
			return
		}
		for field := range of.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "-" && field.IsExported() {
				walk(strings.TrimPrefix(path+"."+name, "."), field.Type)
			}
		}
	}
	walk("", reflect.TypeFor[event.Event]())
}

func TestAPathThatNoEventHasIsRefused(t *testing.T) {
	for _, path := range []string{"", "sender", "Text", "raw.", "rawx", "text.length"} {
		if _, err := pattern.New(map[string][]string{path: {"*"}}); err == nil || !strings.Contains(err.Error(), "sender.id") {
			t.Errorf("%q: %v", path, err)
		}
	}
}
