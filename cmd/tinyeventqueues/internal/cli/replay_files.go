package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/agent"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/funnel"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/input"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/report"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// toStdout is the name by which --turns means standard output.
const toStdout = "-"

// holdsOtherThanTurns reports whether path is a file that --turns must not overwrite. A user
// who types "replay --turns events.jsonl more.jsonl" must not lose events.jsonl.
func holdsOtherThanTurns(path string) bool {
	const turnStart = `{"turn_id":`
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	start := make([]byte, len(turnStart))
	_, err = io.ReadFull(file, start)
	return err != nil || string(start) != turnStart
}

// createPrivate creates a file that will hold message text, and so is private like the store.
func createPrivate(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
}

// writeTurn writes a turn as the host would get it, less the credentials with which it
// would answer, since nobody answers a replay.
func writeTurn(w io.Writer, turn event.Turn) error {
	for _, events := range [][]event.Event{turn.Events, turn.Context} {
		for i := range events {
			events[i].Text, events[i].Raw = redact.Message(events[i].Text, events[i].Raw)
		}
	}
	_, err := w.Write(agent.Line(&turn))
	return err
}

// mayHoldAPage reports whether the report may be written to path. A user who types
// "replay --html events.jsonl more.jsonl" must not lose events.jsonl.
func mayHoldAPage(path string) bool {
	switch ext := strings.ToLower(filepath.Ext(path)); {
	case ext == ".html", ext == ".htm":
		return true
	case strings.HasPrefix(ext, ".json"):
		return false
	}
	info, err := os.Stat(path)
	return err != nil || !info.Mode().IsRegular() || info.Size() == 0
}

func (r *replayer) writeReport(page *report.Report, summary funnel.Summary, record []funnel.RecordCount) error {
	r.console.Progress("Writing the report")
	defer r.console.StopProgress()
	title := filepath.Base(input.Name(r.source.Paths[0]))
	if len(r.source.Paths) > 1 {
		title += " and " + show.Count(len(r.source.Paths)-1, "more file")
	}
	file, err := createPrivate(r.html)
	if err != nil {
		return err
	}
	if err := errors.Join(page.Write(file, title, summary, record), file.Close()); err != nil {
		return err
	}
	if page.Listed() < summary.Events {
		r.console.Say("Wrote %s. It counts all %s, and lists %s of them.", r.html, show.Count(summary.Events, "event"), show.Number(page.Listed()))
	} else {
		r.console.Say("Wrote %s.", r.html)
	}
	return nil
}
