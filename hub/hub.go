// Package hub gives one deduplicated view of agents' task events.
//
// [Hub.Ingest] adds the events of a dispatcher, a kanban board or an agent to
// one log. [Hub.Show] and [Hub.Runs] answer from that log, and [Hub.Notify] and
// [Hub.Forward] report what is new in it, as notices. A notice is "told" once it has
// been printed or forwarded, and a ledger for each policy records that. The mapping and
// the files are described in docs/hub.md.
package hub

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/board"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"
)

var (
	// ErrInvalid is returned for an unknown source or policy, or an unusable run
	// id. Nothing was read or written.
	ErrInvalid = errors.New("invalid argument")

	// ErrUnknownRun is returned by Show for a run of which the log has no event.
	ErrUnknownRun = errors.New("unknown run")
)

// A Hub is the log in one folder. It keeps nothing in memory between calls, and
// any number of goroutines and processes may use one folder at once.
type Hub struct {
	// Root is the artifact root. It is created when there is something to write.
	Root string

	// Warn, if set, is told of trouble that does not stop a call, such as a bad
	// line. The message names the file and the line.
	Warn func(message string)
}

// An Event is one thing that happened to a task or a run.
type Event struct {
	ID       string          `json:"event_id"`
	Source   string          `json:"source"` // dispatcher, kanban or agent
	RunID    string          `json:"run_id"`
	TaskID   string          `json:"task_id"`  // empty for an event of the whole run
	TS       string          `json:"ts"`       // ISO 8601 in UTC, in a form that sorts as text
	Type     string          `json:"type"`     // run_started, run_ended, started, completed, failed, blocked or parked
	Severity string          `json:"severity"` // info, warning or critical
	Payload  json.RawMessage `json:"payload"`
	Title    string          `json:"title,omitempty"` // of its task, if that is on a board
}

// MarshalJSON writes e as the log holds it, and adds its title if it has one.
func (e Event) MarshalJSON() ([]byte, error) { return (*eventlog.Event)(&e).MarshalJSON() }

// Detail returns the reason, the error or the summary in the payload, cut to
// the length of a line. It is the source's text, and may hold control codes.
func (e Event) Detail() string { return eventlog.Clip((*eventlog.Event)(&e).Detail()) }

func (h Hub) warn(format string, args ...any) {
	if h.Warn != nil {
		h.Warn(fmt.Sprintf(format, args...))
	}
}

func (h Hub) cardsPath() string { return filepath.Join(h.Root, board.FileName) }

func (h Hub) log() eventlog.Log {
	path := filepath.Join(h.Root, eventlog.FileName)
	// Some scripts look for the log one folder further down.
	nested := filepath.Join(h.Root, "queen", eventlog.FileName)
	if other, err := os.Stat(nested); err == nil {
		if ours, err := os.Stat(path); err != nil || !os.SameFile(ours, other) {
			h.warn("%s is not read; the log is %s", nested, path)
		}
	}
	return eventlog.Log{Path: path, OnDamage: func(line int) {
		h.warn("%s: line %d is not an event, and is passed over", path, line)
	}}
}
