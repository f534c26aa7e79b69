package journalwriter

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/journal"
)

// expire removes the lines that were written before cutoff, and the files that have no others.
func expire(dir string, cutoff time.Time) error {
	files, err := journal.Files(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, file := range files {
		err = errors.Join(err, expireFile(filepath.Join(dir, file.Name()), file.ModTime(), cutoff))
	}
	return err
}

func expireFile(path string, modified, cutoff time.Time) (err error) {
	created, _ := time.Parse(nameTime, strings.Split(filepath.Base(path), "-")[1]) // If it is no date, it counts as old.
	if !created.Before(cutoff) {
		return nil
	}
	// No writer adds to a file after maxFileAge, so only then is it safe to remove one.
	closed := time.Since(created) > maxFileAge
	linesLeft := false
	if !closed || !modified.Before(cutoff) {
		atMS := created.UnixMilli()
		linesLeft, err = editFile(path, func(line []byte) []byte {
			// A line with no time of its own is as old as the one before it.
			for _, at := range gjson.GetManyBytes(line, "at_ms", "explanation.outcome.at_ms") {
				atMS = cmp.Or(at.Int(), atMS)
			}
			if atMS < cutoff.UnixMilli() {
				return nil
			}
			return line
		})
	}
	if err == nil && closed && !linesLeft {
		_ = os.Remove(path) // Another writer may have got there first or, on Windows, have it open.
	}
	return err
}

// eraseRetracted takes the text, attachments and payload out of each message that its
// sender has deleted, out of its edits, and out of the delete. The rest of their lines
// stays, so a replay still shows the retraction.
//
// The deletes are read from the journal itself, so a crash forgets none.
func eraseRetracted(dir string) error {
	deletes := map[event.Ref][]*event.Event{} // by target
	targets := map[string]bool{}              // their ids, by which most lines are passed over undecoded
	err := editAll(dir, func(line []byte) []byte {
		if gjson.GetBytes(line, "event.kind").Str != string(event.KindDelete) {
			return line
		}
		if r, _ := journal.Parse(line); r.Event != nil && r.Event.Target != "" {
			target := event.Ref{Source: r.Event.Source, ID: r.Event.Target}
			deletes[target] = append(deletes[target], &event.Event{Kind: event.KindDelete, Sender: r.Event.Sender})
			targets[target.ID] = true
		}
		return line
	})
	if len(deletes) == 0 {
		return err
	}
	return errors.Join(err, editAll(dir, func(line []byte) []byte {
		if !targets[gjson.GetBytes(line, "event.event_id").Str] && !targets[gjson.GetBytes(line, "event.target_event_id").Str] {
			return line
		}
		r, _ := journal.Parse(line)
		e := r.Event
		if e == nil || !isRetracted(e, deletes) || e.Text == "" && e.Raw == nil && e.Media == nil && e.RawRef == nil {
			return line
		}
		e.Text, e.Raw, e.Media, e.RawRef = "", nil, nil, nil
		return eventRecord(e, r.AtMS).encode()
	}))
}

func isRetracted(e *event.Event, deletes map[event.Ref][]*event.Event) bool {
	found := deletes[e.Ref()]
	if e.Kind == event.KindEdit || e.Kind == event.KindDelete {
		found = slices.Concat(found, deletes[event.Ref{Source: e.Source, ID: e.Target}])
	}
	return slices.ContainsFunc(found, func(d *event.Event) bool { return d.MayAmend(e.Sender.ID) })
}
