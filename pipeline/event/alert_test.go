package event_test

import (
	"encoding/json"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestASendersOwnSeverityOrAlertIsIgnored(t *testing.T) {
	type fields struct {
		severity event.Severity
		alert    event.Alert
	}
	for text, want := range map[string]fields{
		`{"severity":"error","alert":{"key":"k","status":"firing"}}`:      {event.SeverityError, event.Alert{Key: "k", Status: event.AlertFiring}},
		`{"severity":"CRITICAL","alert":{"key":"K","status":"Resolved"}}`: {event.SeverityCritical, event.Alert{Key: "K", Status: event.AlertResolved}},
		`{"severity":"sev2","alert":{"key":"k","status":"snoozed"}}`:      {},
		`{"severity":3,"alert":{"key":7,"status":"firing"}}`:              {},
		`{"severity":{"level":"info"},"alert":true}`:                      {},
		`{"severity":null,"alert":{"key":"k"}}`:                           {},
	} {
		var e event.Event
		if err := json.Unmarshal([]byte(text), &e); err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if got := (fields{e.Severity, *e.Alert}); got != want {
			t.Errorf("%s: got %+v, want %+v", text, got, want)
		}
	}
}
