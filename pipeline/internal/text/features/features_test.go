package features

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func of(text string) []uint32 { return Append(nil, &event.Event{Kind: event.KindTrigger, Text: text}) }

func TestWhatMakesNoDifference(t *testing.T) {
	for a, b := range map[string]string{
		"Green tea, please":                                    "GREEN TEA please!",
		"order 1042 of box a7f3":                               "order 99 of box 00e1",
		`{"drink_name":"green tea","cups":2}`:                  "green tea 2",
		`hook: {"url":"https://x.example/a","title":"green te`: "hook green te",
	} {
		if !slices.Equal(of(a), of(b)) {
			t.Errorf("%q and %q have different features", a, b)
		}
	}
	if payload := Append(nil, &event.Event{Raw: []byte(`{"title":"green tea"}`)}); !slices.Equal(payload, of("green tea")) {
		t.Error("an event without a text does not have the features of its payload")
	}
	if slices.Equal(of("1 star"), of("5 star")) {
		t.Error("a single digit makes no difference")
	}
}

func TestLeadWords(t *testing.T) {
	for text, want := range map[string]int{"the disk of 1042 is full": 2, "在庫が不足": 4, "ok": 0, "": 0} {
		if got := len(Lead(of(text))); got != want {
			t.Errorf("%q has %d lead words, want %d", text, got, want)
		}
	}
}

func TestFeaturesAreBounded(t *testing.T) {
	var text strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&text, "word%c%c ", 'a'+i%26, 'a'+i/26%26)
	}
	got := Append(nil, &event.Event{Kind: event.KindTrigger, Text: text.String(), Sender: event.Sender{ID: "ana"}})
	if len(got) != Max || !slices.ContainsFunc(got, IsSender) {
		t.Errorf("got %d features", len(got))
	}
}

func TestAPersonsMessageToTheAgentLeavesNoTrace(t *testing.T) {
	if got := Append(nil, &event.Event{Kind: event.KindMessage, Direct: true, Text: "a secret"}); got != nil {
		t.Errorf("got %v", got)
	}
}

func BenchmarkAppend(b *testing.B) {
	e := &event.Event{Kind: event.KindTrigger, Text: "the nightly export of 1042 rows is stuck again, can someone look?"}
	var room []uint32
	for b.Loop() {
		room = Append(room[:0], e)
	}
}
