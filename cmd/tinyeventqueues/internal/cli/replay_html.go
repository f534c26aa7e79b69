package cli

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/funnel"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/input"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/report"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
)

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
	_, stop := r.console.Progress("Writing the report")
	defer stop()
	title := filepath.Base(input.Name(r.paths[0]))
	if len(r.paths) > 1 {
		title += " and " + show.Count(len(r.paths)-1, "more file")
	}
	// The page holds message text, so it is private like the store.
	file, err := os.OpenFile(r.html, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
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
