// Package source reads the files that agents' tools write, and maps their
// records to unified events. It never changes a file.
package source

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/board"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/orderedjson"
)

// A Record is what one line or row turned out to be. Exactly one of Event,
// Skipped, Bad and Unfinished is set.
type Record struct {
	Number int64 // of the line, or the row's id

	Event *eventlog.Event
	// Skipped is the kind of a record that maps to no event, and Unknown says
	// that the mapping has not heard of it.
	Skipped string
	Unknown bool
	// Bad says what is wrong with the record, and quotes none of it.
	Bad error
	// Unfinished marks a last line that is still being written.
	Unfinished bool

	// Move is also set for a board's row that may change the state of its task.
	Move *board.Move
}

// A format is one of the sources.
type format struct {
	file string // what to pass as the path
	// mapLine is nil for the database.
	mapLine func(mapper, orderedjson.Object) Record
}

var formats = map[string]format{
	eventlog.Dispatcher: {"the run's events.jsonl", mapper.dispatcher},
	eventlog.Kanban:     {"a board's SQLite database, such as ~/.hermes/kanban.db", nil},
	eventlog.Agent:      {"JSON Lines with delegation_id, ts and ok, such as agent.jsonl", mapper.agent},
}

// Known reports whether name is a source.
func Known(name string) bool {
	_, ok := formats[name]
	return ok
}

// Read calls visit with each record of a known source, in order, and stops at
// its first error. A file of another sort is refused before any event.
func Read(ctx context.Context, name, path, runID string, visit func(Record) error) error {
	f, m := formats[name], mapper{source: name, runID: runID}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.IsDir() && name == eventlog.Dispatcher:
		return fmt.Errorf("%s is a folder; pass %s", path, filepath.Join(path, "events.jsonl"))
	case info.IsDir():
		err = wrongFile("a folder")
	case f.mapLine == nil:
		err = readBoard(ctx, path, m, visit)
	default:
		err = readLines(ctx, path, &lineReader{mapper: m, mapLine: f.mapLine, visit: visit})
	}
	if what, ok := errors.AsType[wrongFile](err); ok {
		return fmt.Errorf("%s is %w; the %s source reads %s", path, what, name, f.file)
	}
	return err
}

// keyword returns the name of a kind or a status as the mapping spells it.
func keyword(text string) string { return strings.ToLower(strings.TrimSpace(text)) }
