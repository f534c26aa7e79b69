package source

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/object"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/stamp"
)

// A mapper turns records into events, and reuses its memory for each.
type mapper struct {
	source  string
	runID   string
	data    object.Object // the line, or the row's payload
	event   eventlog.Event
	payload []byte
}

func (m *mapper) dispatcher() Record {
	kind := keyword(m.data.Get("event").Text())
	if kind == "" {
		return missing("event")
	}
	r, known := m.rule(kind)
	if r.typ == "" {
		return Record{Skipped: kind, Unknown: !known}
	}
	var task string
	if r.typ != eventlog.RunStarted && r.typ != eventlog.RunEnded {
		if task = m.data.Get("task_id").Text(); task == "" {
			return missing("task_id")
		}
	}
	m.payload = m.data.AppendWithout(m.payload[:0], "ts", "task_id")
	return m.finish(m.runID+":"+task+":"+kind, task, r, "ts", m.data.Get("ts").Text())
}

func (m *mapper) agent() Record {
	task := m.data.Get("delegation_id").Text()
	if task == "" {
		return missing("delegation_id")
	}
	r, known := m.rule(string(m.data.Get("ok")))
	if !known {
		return Record{Bad: errors.New(`"ok" must be true or false, without quotes`)}
	}
	m.payload = m.data.AppendWithout(m.payload[:0], "delegation_id", "ts")
	return m.finish(task, task, r, "ts", m.data.Get("ts").Text())
}

func (m *mapper) kanban(row *row) Record {
	kind := keyword(row.kind)
	if kind == "" {
		return missing("kind")
	}
	if m.data.Parse([]byte(row.payload.V)) != nil {
		m.data = object.Object{} // A payload need not be an object, or even JSON.
	}
	r, known := m.rule(kind)
	switch {
	case r.typ == "":
		return Record{Skipped: kind, Unknown: !known}
	case row.task == "":
		return missing("task_id")
	}
	id, task := strconv.FormatInt(row.id, 10), strings.ToValidUTF8(row.task, "\uFFFD")
	p := object.AppendString(append(m.payload[:0], `{"kind":`...), row.kind)
	p = append(append(p, `,"row_id":`...), id...)
	p = object.AppendValue(append(p, `,"attempt":`...), []byte(cmp.Or(row.attempt, "null")))
	if p = append(p, `,"data":`...); row.payload.Valid {
		p = object.AppendValue(p, []byte(row.payload.V))
	} else {
		p = append(p, "null"...)
	}
	p = append(p, '}')
	m.payload = p
	return m.finish(task+":"+id, task, r, "created_at", row.createdAt)
}

// rule returns the first rule that fits kind and the data.
func (m *mapper) rule(kind string) (rule, bool) {
	for _, r := range mapping[m.source] {
		if slices.Contains(r.kinds, kind) && (r.when == "" || m.holds(r.when)) {
			return r, true
		}
	}
	return rule{}, false
}

func (m *mapper) holds(condition string) bool {
	key, want, _ := strings.Cut(condition, "=")
	value := m.data.Get(key)
	return string(value) == want || keyword(value.Text()) == want
}

func (m *mapper) finish(key, task string, r rule, timeField, timeText string) Record {
	if timeText == "" {
		return missing(timeField)
	}
	t, err := stamp.Parse(timeText)
	if err != nil {
		return Record{Bad: fmt.Errorf("%q is %w", timeField, err)}
	}
	ts := stamp.Format(t)
	m.event = eventlog.Event{
		ID: eventlog.ID(m.source, key, ts), Source: m.source, RunID: m.runID, TaskID: task,
		TS: ts, Type: r.typ, Severity: r.severity, Payload: m.payload,
	}
	return Record{Event: &m.event}
}

func missing(field string) Record {
	return Record{Bad: fmt.Errorf("%q is missing, empty or not text", field)}
}
