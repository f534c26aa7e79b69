package hostquirks

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestOnlyAnExternalEventIsPinned(t *testing.T) {
	for raw, want := range map[string]bool{
		`{"kind":"external","text":"hello","payload":null,"received_at_ms":1}`: true,
		`{ "received_at_ms": 1, "text": "hello", "kind": "external" }`:         true,
		`{"kind":"external","contact":"ada"}`:                                  false,
		`{"Kind":"external","received_at_ms":1}`:                               false,
		`{"kind":"webhook","payload":{"kind":"external"},"received_at_ms":1}`:  false,
		`["external"]`: false,
		``:             false,
	} {
		if got := IsPinned(&event.Event{Raw: []byte(raw)}); got != want {
			t.Errorf("%s: got %v", raw, got)
		}
	}
}

func TestRejectionsAreToldApart(t *testing.T) {
	for detail, want := range map[string][2]bool{
		"managed backend outage reached retry limit (8)": {true, false},
		"prompt-guard rejection: injection":              {false, true},
		"cloud budget exhausted":                         {false, false},
	} {
		a := event.Answer{Status: event.StatusRejected, Detail: detail}
		if got := [2]bool{IsOutage(a), IsGuardRejection(a)}; got != want {
			t.Errorf("%s: got %v", detail, got)
		}
	}
}
