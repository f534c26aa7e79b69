// Package eventlog holds the unified event, and the log that keeps each once.
package eventlog

import (
	"crypto/sha1"
	"encoding/hex"
	"encoding/json"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/object"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/stamp"
)

// The sources.
const (
	Dispatcher = "dispatcher"
	Kanban     = "kanban"
	Agent      = "agent"
)

// The types of event. The last four are also the states of a task.
const (
	RunStarted = "run_started"
	RunEnded   = "run_ended"
	Started    = "started"
	Completed  = "completed"
	Failed     = "failed"
	Blocked    = "blocked"
)

// The severities.
const (
	Info     = "info"
	Warning  = "warning"
	Critical = "critical"
)

// An Event is one line of the log.
type Event struct {
	ID       string
	Source   string
	RunID    string
	TaskID   string // empty for an event of the whole run
	TS       string // as stamp.Format writes it
	Type     string
	Severity string
	Payload  json.RawMessage
}

// ID returns the id of the event that key names within its source.
func ID(source, key, ts string) string {
	sum := sha1.Sum([]byte(source + ":" + key + ":" + ts))
	return hex.EncodeToString(sum[:8])
}

// AppendJSON appends e as the log holds it.
func (e *Event) AppendJSON(dst []byte) []byte {
	dst = object.AppendString(append(dst, `{"event_id":`...), e.ID)
	dst = object.AppendString(append(dst, `,"source":`...), e.Source)
	dst = object.AppendString(append(dst, `,"run_id":`...), e.RunID)
	if dst = append(dst, `,"task_id":`...); e.TaskID == "" {
		dst = append(dst, "null"...)
	} else {
		dst = object.AppendString(dst, e.TaskID)
	}
	dst = object.AppendString(append(dst, `,"ts":`...), e.TS)
	dst = object.AppendString(append(dst, `,"type":`...), e.Type)
	dst = object.AppendString(append(dst, `,"severity":`...), e.Severity)
	if dst = append(dst, `,"payload":`...); len(e.Payload) == 0 {
		dst = append(dst, "null"...)
	}
	return append(append(dst, e.Payload...), '}')
}

// parse reports whether line is an event, and leaves its members in o.
func parse(o *object.Object, line []byte) bool {
	const maxIDBytes = 128
	if o.Parse(line) != nil {
		return false
	}
	id := o.Get("event_id")
	return len(id) > len(`""`) && len(id) <= maxIDBytes && id[0] == '"' && o.Has("run_id", "ts", "type")
}

// decode returns the event that parse found.
func decode(o *object.Object) Event {
	e := Event{
		ID:       o.Get("event_id").Text(),
		Source:   o.Get("source").Text(),
		RunID:    o.Get("run_id").Text(),
		TaskID:   o.Get("task_id").Text(),
		TS:       o.Get("ts").Text(),
		Type:     o.Get("type").Text(),
		Severity: o.Get("severity").Text(),
		Payload:  json.RawMessage(o.Get("payload")),
	}
	// Another program may have written the line, with a time that sorts wrongly.
	if !strings.HasSuffix(e.TS, "+00:00") || strings.IndexByte(e.TS, 'T') < 0 {
		if t, err := stamp.Parse(e.TS); err == nil {
			e.TS = stamp.Format(t)
		}
	}
	return e
}
