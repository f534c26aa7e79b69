package source

import (
	"bytes"
	"io"
	"os"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/orderedjson"
	"github.com/tinyhumansai/tinyeventqueues/internal/textfile"
)

// A wrongFile is the error for a file that is not the source's. Its text says what the
// file is instead, and completes the sentence "PATH is".
type wrongFile string

func (w wrongFile) Error() string { return string(w) }

const sqliteMagic = "SQLite format 3\x00"

// identifyBinary names a database or an archive by its first bytes.
func identifyBinary(head []byte) wrongFile {
	switch {
	case bytes.HasPrefix(head, []byte(sqliteMagic)):
		return "a SQLite database, which needs the kanban source"
	case bytes.HasPrefix(head, []byte("\x1f\x8b")), bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return "compressed, and must be unpacked first"
	}
	return ""
}

// identifyObject names the file that o comes from, if that is not source's own.
func identifyObject(o orderedjson.Object, source string) wrongFile {
	switch {
	case o.Has("event_id", "source", "payload"):
		return "the hub's own log"
	case o.Has("event"):
		if source != eventlog.Dispatcher {
			return "a dispatcher's events.jsonl, which needs the dispatcher source"
		}
	case o.Has("delegation_id"):
		if source != eventlog.Agent {
			return "an agent's results, which need the agent source"
		}
	case o.Has("task_summaries"), o.Has("run_id", "run_status"):
		return "a dispatcher's status.json, not the events.jsonl beside it"
	case o.Has("ts", "level"):
		return "a dispatcher's notify.jsonl, not the events.jsonl beside it"
	}
	return ""
}

// identifyNonDatabase names a file that SQLite has refused.
func identifyNonDatabase(path string) wrongFile {
	const unknown = "not a SQLite database"
	f, err := os.Open(path)
	if err != nil {
		return unknown
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(f, 1<<20)) // What was read will do.
	for object, err := range textfile.Objects(bytes.NewReader(head)) {
		if err != nil {
			break
		}
		members, _ := orderedjson.Parse(object.Data) // Text that is not JSON matches no file.
		if what := identifyObject(members, eventlog.Kanban); what != "" {
			return what
		}
	}
	if !bytes.HasPrefix(head, []byte(sqliteMagic)) && bytes.Contains(head, []byte("CREATE TABLE")) {
		return "SQL text, which sqlite3 must load into a database first"
	}
	return unknown
}
