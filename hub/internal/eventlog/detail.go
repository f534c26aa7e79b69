package eventlog

import (
	"cmp"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/object"
)

// Urgent reports whether e needs somebody now.
func (e *Event) Urgent() bool { return e.Type == Blocked || e.Severity == Critical }

// Detail returns what the payload says of the event: why a task failed or is
// blocked, what it achieved, or how a run ended. It may be empty.
func (e *Event) Detail() string {
	var payload, data object.Object
	if e.Type == Started || payload.Parse(e.Payload) != nil {
		return ""
	}
	if e.Source == Kanban {
		if data.Parse(payload.Get("data")) != nil {
			data = object.Object{}
		}
		detail := cmp.Or(first(&data, "reason", "error", "summary"), payload.Get("data").Text())
		if e.Type == Completed {
			return detail
		}
		return cmp.Or(detail, strings.TrimSpace(payload.Get("kind").Text()+" "+data.Get("assignee").Text()))
	}
	detail := first(&payload, "reason", "error", "summary", "run_status")
	switch exit := payload.Get("exit").Text(); {
	case detail != "":
		return detail
	case e.Type == Failed && exit != "":
		return "exit " + exit
	case e.Type == RunStarted && string(payload.Get("dry_run")) == "true":
		return DryRun
	case e.Type == Failed, e.Type == RunStarted:
		return payload.Get("event").Text()
	}
	return ""
}

// DryRun is the detail of the start of a run that does no work, and never ends.
const DryRun = "dry_run"

func first(o *object.Object, names ...string) string {
	for _, name := range names {
		if text := o.Get(name).Text(); text != "" {
			return text
		}
	}
	return ""
}

// Clip cuts text to what a notice can carry.
func Clip(text string) string {
	const maxRunes = 300
	n := 0
	for i := range text {
		if n++; n > maxRunes {
			return text[:i] + "…"
		}
	}
	return text
}
