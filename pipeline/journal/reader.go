package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tinyhumansai/tinyeventqueues/internal/jsonobject"
	"github.com/tinyhumansai/tinyeventqueues/internal/textfile"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
)

var errNewer = errors.New("a newer release wrote this journal")

// A Record is one line. At most one of Event, Explanation and Dropped is set.
type Record struct {
	AtMS        int64
	Event       *event.Event
	Explanation *event.Explanation
	Dropped     int
}

// Gaps counts what a journal is known to lack.
type Gaps struct {
	Dropped int // lines that the writer left out
	Damaged int // lines that cannot be read, but for a file's torn last one
}

// IsRecord reports whether the JSON object data is a line of a journal.
func IsRecord(data []byte) bool {
	var members map[string]json.RawMessage
	return bytes.HasPrefix(data, []byte(`{"journal":`)) || json.Unmarshal(data, &members) == nil && members["journal"] != nil
}

// Parse decodes one line.
func Parse(data []byte) (Record, error) {
	var line struct {
		Format      int                `json:"journal"`
		AtMS        int64              `json:"at_ms"`
		Event       json.RawMessage    `json:"event"`
		Explanation *event.Explanation `json:"explanation"`
		Dropped     int                `json:"dropped"`
	}
	err := json.Unmarshal(data, &line)
	switch {
	case line.Format > format:
		return Record{}, errNewer
	case err != nil || line.Format < 1:
		return Record{}, errors.New("not a line of a journal")
	case line.Event == nil:
		return Record{Explanation: line.Explanation, Dropped: line.Dropped}, nil
	}
	e, err := eventjson.DecodeEvent(line.Event)
	if err != nil {
		return Record{}, jsonobject.Within("event", err)
	}
	return Record{AtMS: line.AtMS, Event: &e}, nil
}

// Explain returns the latest that a journal says of one event. An event with no
// explanation yet is accepted; an unknown one has no outcome.
func Explain(path string, ref event.Ref) (event.Explanation, Gaps, error) {
	var latest event.Explanation
	var gaps Gaps
	visit := func(r Record) {
		switch {
		case r.Event != nil && r.Event.Ref() == ref && latest.Outcome == nil:
			latest.Why = "The journal has its arrival and no outcome: it is still pending, or it was refused on the way in."
			latest.Outcome = &event.Outcome{Event: ref, Disposition: event.Accepted, Reason: event.ReasonIngested, AtMS: uint64(max(r.AtMS, 0))}
		case r.Explanation == nil || r.Explanation.Outcome == nil || r.Explanation.Outcome.Event != ref:
		case latest.Outcome == nil || supersedes(r.Explanation.Outcome, latest.Outcome):
			latest = *r.Explanation
		}
	}
	err := eachFile(path, func(file string) error { return readFile(file, visit, &gaps) })
	return latest, gaps, err
}

// supersedes reports whether next says more of an event than prior. That a
// copy was refused says nothing of the original.
func supersedes(next, prior *event.Outcome) bool {
	if next.Disposition == event.Duplicate {
		return false
	}
	return prior.Disposition == event.Accepted || prior.Disposition == event.Duplicate || next.AtMS >= prior.AtMS
}

// eachFile visits the files of a journal's folder, or path itself if that is a file.
func eachFile(path string, visit func(file string) error) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return visit(path)
	}
	files, err := Files(path)
	if err != nil {
		return err
	}
	if len(files) == 0 {
		return fmt.Errorf("%s: the folder holds no journal files", path)
	}
	for _, file := range files {
		// A live writer may prune a file after it was listed.
		if err := visit(filepath.Join(path, file.Name())); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func readFile(path string, visit func(Record), gaps *Gaps) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	first := true
	for object, err := range textfile.Objects(file) {
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		switch record, err := Parse(object.Data); {
		case object.Unfinished: // A writer is in the middle of the last line, or was killed there.
		case object.Bad != nil:
			gaps.Damaged++
		case errors.Is(err, errNewer), err != nil && first && !IsRecord(object.Data):
			return fmt.Errorf("%s:%d: %w", path, object.Line, err)
		case err != nil:
			gaps.Damaged++
		default:
			gaps.Dropped += record.Dropped
			visit(record)
		}
		first = false
	}
	return nil
}
