package eventlog

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/orderedjson"
)

// Urgent reports whether e needs somebody now.
func (e *Event) Urgent() bool { return e.Type == Blocked || e.Severity == Critical }

// Detail returns what the payload says of the event: why a task failed or is
// blocked, what it achieved, or how a run ended. It may be empty.
func (e *Event) Detail() string {
	if e.Type == Started {
		return ""
	}
	payload, _ := orderedjson.Parse(e.Payload) // A payload that is no object has no detail.
	if e.Source == Kanban {
		data, _ := orderedjson.Parse([]byte(payload.Raw("data")))
		detail := cmp.Or(data.Text("reason"), data.Text("error"), data.Text("summary"), payload.Text("data"))
		if e.Type == Completed || e.Type == Parked {
			return detail
		}
		return cmp.Or(detail, strings.TrimSpace(payload.Text("kind")+" "+data.Text("assignee")))
	}
	detail := cmp.Or(payload.Text("reason"), payload.Text("error"), payload.Text("summary"), payload.Text("run_status"))
	switch exit := payload.Text("exit"); {
	case detail != "":
		return detail
	case e.Type == Failed && exit != "":
		return "exit " + exit
	case e.Type == RunStarted && payload.Raw("dry_run") == "true":
		return DryRun
	case e.Type == Failed, e.Type == RunStarted:
		return payload.Text("event")
	}
	return ""
}

// Row returns the id of the board's row that e comes from, or 0.
func (e *Event) Row() int64 {
	if e.Source != Kanban {
		return 0
	}
	payload, _ := orderedjson.Parse(e.Payload)
	row, _ := strconv.ParseInt(payload.Text("row_id"), 10, 64)
	return row
}

// createdParked reports whether a board's "blocked" row came with the card's creation.
// Only then does its payload have a status.
func (e *Event) createdParked() bool {
	payload, _ := orderedjson.Parse(e.Payload)
	data, _ := orderedjson.Parse([]byte(payload.Raw("data")))
	return e.Source == Kanban && strings.EqualFold(strings.TrimSpace(payload.Text("kind")), "blocked") && data.Has("status")
}

// DryRun is the detail of the start of a run that does no work, and never ends.
const DryRun = "dry_run"

// Clip cuts text to what a notice can carry.
func Clip(text string) string {
	const maxRunes = 300
	if utf8.RuneCountInString(text) <= maxRunes {
		return text
	}
	return fmt.Sprintf("%.*s…", maxRunes, text)
}
