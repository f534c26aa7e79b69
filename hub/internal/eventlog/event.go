// Package eventlog holds the unified event, and the log that keeps each once.
package eventlog

import (
	"crypto/sha1"
	"encoding/hex"
	"encoding/json"
	"strings"

	"github.com/goccy/go-json/jsontext"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/orderedjson"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/timestamp"
)

// The sources.
const (
	Dispatcher = "dispatcher"
	Kanban     = "kanban"
	Agent      = "agent"
)

// The types of event. All but the first two are also the states of a task.
const (
	RunStarted = "run_started"
	RunEnded   = "run_ended"
	Started    = "started"
	Completed  = "completed"
	Failed     = "failed"
	Blocked    = "blocked"
	Parked     = "parked" // created blocked, on purpose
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
	TS       string // as timestamp.Format writes it
	Type     string
	Severity string
	Payload  json.RawMessage
	Title    string // of its task; the log does not hold it
}

// ID returns the id of the event that key names within its source.
func ID(source, key, ts string) string {
	sum := sha1.Sum([]byte(source + ":" + key + ":" + ts))
	return hex.EncodeToString(sum[:8])
}

// MarshalJSON writes e as the log holds it, and adds its title if it has one.
func (e *Event) MarshalJSON() ([]byte, error) {
	var taskID *string
	if e.TaskID != "" {
		taskID = &e.TaskID
	}
	return orderedjson.Marshal(struct {
		ID       string         `json:"event_id"`
		Source   string         `json:"source"`
		RunID    string         `json:"run_id"`
		TaskID   *string        `json:"task_id"`
		TS       string         `json:"ts"`
		Type     string         `json:"type"`
		Severity string         `json:"severity"`
		Payload  jsontext.Value `json:"payload"`
		Title    string         `json:"title,omitempty"`
	}{e.ID, e.Source, e.RunID, taskID, e.TS, e.Type, e.Severity, jsontext.Value(e.Payload), e.Title})
}

// parse decodes a line of the log, and reports whether it is an event. Another program
// may have written the line, with numbers for text or a time in another form.
func parse(line []byte) (Event, bool) {
	const maxIDBytes = 128
	o, _ := orderedjson.Parse(line) // A line that is no object has no members.
	e := Event{
		ID: o.Text("event_id"), Source: o.Text("source"), RunID: o.Text("run_id"), TaskID: o.Text("task_id"), TS: o.Text("ts"),
		Type: o.Text("type"), Severity: o.Text("severity"),
	}
	if e.ID == "" || o.Raw("event_id")[0] != '"' || len(e.ID) > maxIDBytes || !o.Has("run_id", "ts", "type") {
		return Event{}, false
	}
	if o.Has("payload") {
		e.Payload = json.RawMessage(o.Raw("payload"))
	}
	if !strings.HasSuffix(e.TS, "+00:00") || !strings.Contains(e.TS, "T") {
		if t, err := timestamp.Parse(e.TS); err == nil {
			e.TS = timestamp.Format(t)
		}
	}
	// The first release logged a card that was created parked as a critical block.
	if e.Type == Blocked && e.createdParked() {
		e.Type, e.Severity = Parked, Info
	}
	return e, true
}
