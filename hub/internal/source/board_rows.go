package source

import (
	"cmp"
	"database/sql"
	"strconv"
	"strings"

	"github.com/goccy/go-json/jsontext"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/board"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/orderedjson"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/timestamp"
)

// A row is one of task_events.
type row struct {
	id                             int64
	task, kind, attempt, createdAt string
	payload                        sql.Null[string]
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
	data, _ := orderedjson.Parse([]byte(row.payload.V)) // A payload need not be an object, or even JSON.
	r, known := m.rule(kind, data)
	task := strings.ToValidUTF8(row.task, "\uFFFD")
	record := Record{Skipped: kind, Unknown: !known}
	if r.eventType != "" {
		record = m.kanbanEvent(row, task, r)
	}
	if record.Event != nil || board.Moves(kind) {
		if ts := normalTime(row.createdAt); ts != "" && task != "" {
			status := keyword(cmp.Or(data.Text("status"), data.Text("retry_status")))
			record.Move = &board.Move{TaskID: task, Row: row.id, TS: ts, Kind: kind, Type: r.eventType, Status: status}
		}
	}
	return record
}

func (m mapper) kanbanEvent(row *row, task string, r rule) Record {
	if task == "" {
		return missing("task_id")
	}
	payload := kanbanPayload{Kind: row.kind, RowID: row.id, Attempt: orderedjson.ValueOrString([]byte(cmp.Or(row.attempt, "null")))}
	if row.payload.Valid {
		payload.Data = orderedjson.ValueOrString([]byte(row.payload.V))
	}
	encoded, err := orderedjson.Marshal(payload)
	if err != nil {
		return Record{Bad: orderedjson.ErrSyntax}
	}
	return withTimeAndID(m.event(task, r, encoded), task+":"+strconv.FormatInt(row.id, 10), "created_at", row.createdAt)
}

// normalTime returns a time as the log spells it, or nothing if text is no time.
func normalTime(text string) string {
	t, err := timestamp.Parse(text)
	if err != nil {
		return ""
	}
	return timestamp.Format(t)
}
