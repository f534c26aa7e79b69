package input

import (
	"os"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/internal/textfile"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/journal"
)

// isJournal reports whether path is a folder, or a file from a journal. It does
// not look into a pipe, which can be read only once.
func isJournal(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return err == nil && info.IsDir()
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	for first, err := range textfile.Objects(file) {
		// An event may have an unknown field of the name that marks a journal's line.
		_, notEvent := eventjson.DecodeEvent(first.Data)
		return err == nil && journal.IsRecord(first.Data) && notEvent != nil
	}
	return false
}

func (r *Reader) readJournal(path string, yield func(event.Event, error) bool) error {
	var endings journal.Endings
	if r.OnJournal != nil {
		endings = r.OnJournal()
	}
	traffic, gaps, err := journal.Traffic(path, endings)
	if err != nil {
		return err
	}
	if warning := show.Gaps(gaps); warning != "" {
		r.Warn(warning)
	}
	for e, err := range traffic {
		if err != nil {
			return err
		}
		if !yield(e, nil) {
			return errStopped
		}
	}
	return nil
}
