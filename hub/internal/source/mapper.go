package source

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/jsonobject"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/timestamp"
)

// A mapper turns the records of one source into the events of one run.
type mapper struct{ source, runID string }

// A line is one object of a source that is JSON Lines.
type line struct {
	text    []byte
	members jsonobject.Object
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
	e := m.event(task, r, jsonobject.Without(l.text, "ts", "task_id"))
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
	e := m.event(task, r, jsonobject.Without(l.text, "delegation_id", "ts"))
	return withTimeAndID(e, task, "ts", l.members.Text("ts"))
}

// kanbanPayload is the payload of an event from a board.
type kanbanPayload struct {
	Kind    string         `json:"kind"`
	RowID   int64          `json:"row_id"`
	Attempt jsontext.Value `json:"attempt"`
	Data    jsontext.Value `json:"data"`
}

func (m mapper) kanban(row *row) Record {
	kind := keyword(row.kind)
	if kind == "" {
		return missing("kind")
	}
	data, _ := jsonobject.Parse([]byte(row.payload.V)) // A payload need not be an object, or even JSON.
	r, known := m.rule(kind, data)
	switch {
	case r.eventType == "":
		return Record{Skipped: kind, Unknown: !known}
	case row.task == "":
		return missing("task_id")
	}
	payload := kanbanPayload{Kind: row.kind, RowID: row.id, Attempt: jsonobject.ValueOrString([]byte(cmp.Or(row.attempt, "null")))}
	if row.payload.Valid {
		payload.Data = jsonobject.ValueOrString([]byte(row.payload.V))
	}
	encoded, err := jsonobject.Marshal(payload)
	if err != nil {
		return Record{Bad: jsonobject.ErrSyntax}
	}
	task := strings.ToValidUTF8(row.task, "\uFFFD")
	return withTimeAndID(m.event(task, r, encoded), task+":"+strconv.FormatInt(row.id, 10), "created_at", row.createdAt)
}

// rule returns the first rule that fits a record's kind and data.
func (m mapper) rule(kind string, data jsonobject.Object) (_ rule, known bool) {
	for _, r := range mapping[m.source] {
		if slices.Contains(r.kinds, kind) && r.holdsFor(data) {
			return r, true
		}
	}
	return rule{}, false
}

func (r rule) holdsFor(data jsonobject.Object) bool {
	key, want, _ := strings.Cut(r.when, "=")
	return r.when == "" || string(data[key]) == want || keyword(data.Text(key)) == want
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
