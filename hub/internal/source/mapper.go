package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/orderedjson"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/timestamp"
)

// A mapper turns the records of one source into the events of one run.
type mapper struct{ source, runID string }

// A line is one object of a source that is JSON Lines.
type line struct {
	text    []byte
	members orderedjson.Object
}

func (m mapper) dispatcher(l line) Record {
	kind := keyword(l.members.Text("event"))
	if kind == "" {
		return missing("event")
	}
	r, known := m.rule(kind, l.members)
	if r.eventType == "" {
		return Record{Skipped: kind, Unknown: !known}
	}
	var task string
	if r.eventType != eventlog.RunStarted && r.eventType != eventlog.RunEnded {
		if task = l.members.Text("task_id"); task == "" {
			return missing("task_id")
		}
	}
	e := m.event(task, r, orderedjson.Without(l.text, "ts", "task_id"))
	return withTimeAndID(e, m.runID+":"+task+":"+kind, "ts", l.members.Text("ts"))
}

func (m mapper) agent(l line) Record {
	task := l.members.Text("delegation_id")
	if task == "" {
		return missing("delegation_id")
	}
	r, known := m.rule(string(l.members["ok"]), l.members)
	if !known {
		return Record{Bad: errors.New(`"ok" must be true or false, without quotes`)}
	}
	e := m.event(task, r, orderedjson.Without(l.text, "delegation_id", "ts"))
	return withTimeAndID(e, task, "ts", l.members.Text("ts"))
}

// rule returns the first rule that fits a record's kind and data.
func (m mapper) rule(kind string, data orderedjson.Object) (_ rule, known bool) {
	for _, r := range mapping[m.source] {
		if slices.Contains(r.kinds, kind) && r.holdsFor(data) {
			return r, true
		}
	}
	return rule{}, false
}

func (r rule) holdsFor(data orderedjson.Object) bool {
	key, want, hasValue := strings.Cut(r.when, "=")
	if !hasValue {
		return key == "" || data.Has(key)
	}
	return string(data[key]) == want || keyword(data.Text(key)) == want
}

func (m mapper) event(task string, r rule, payload []byte) *eventlog.Event {
	return &eventlog.Event{Source: m.source, RunID: m.runID, TaskID: task, Type: r.eventType, Severity: r.severity, Payload: payload}
}

// withTimeAndID completes e, whose key names it within its source. The record is bad
// if the text of its time field is no time.
func withTimeAndID(e *eventlog.Event, key, timeField, timeText string) Record {
	if timeText == "" {
		return missing(timeField)
	}
	t, err := timestamp.Parse(timeText)
	if err != nil {
		return Record{Bad: fmt.Errorf("%q is %w", timeField, err)}
	}
	e.TS = timestamp.Format(t)
	e.ID = eventlog.ID(e.Source, key, e.TS)
	return Record{Event: e}
}

func missing(field string) Record {
	return Record{Bad: fmt.Errorf("%q is missing, empty or not text", field)}
}
