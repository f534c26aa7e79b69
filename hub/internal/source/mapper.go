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

func (m mapper) dispatcher(line orderedjson.Object) Record {
	kind := keyword(line.Text("event"))
	if kind == "" {
		return missing("event")
	}
	r, known := m.rule(kind, line)
	if r.eventType == "" {
		return Record{Skipped: kind, Unknown: !known}
	}
	var task string
	if r.eventType != eventlog.RunStarted && r.eventType != eventlog.RunEnded {
		task = line.Text("task_id")
		if task == "" {
			return missing("task_id")
		}
	}
	e := m.event(task, r, line.Without("ts", "task_id"))
	return withTimeAndID(e, m.runID+":"+task+":"+kind, "ts", line.Text("ts"))
}

func (m mapper) agent(line orderedjson.Object) Record {
	task := line.Text("delegation_id")
	if task == "" {
		return missing("delegation_id")
	}
	r, known := m.rule(line.Raw("ok"), line)
	if !known {
		return Record{Bad: errors.New(`"ok" must be true or false, without quotes`)}
	}
	e := m.event(task, r, line.Without("delegation_id", "ts"))
	return withTimeAndID(e, task, "ts", line.Text("ts"))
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
	return data.Raw(key) == want || keyword(data.Text(key)) == want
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
