package show

import (
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// DeadItems adds one page of the list of dead letters.
func (p *Page) DeadItems(page event.DeadPage) {
	if len(page.Dead) == 0 {
		p.Line("No dead letters.")
		return
	}
	rows := [][]string{{"ID", "DIED", "FROM", "ATTEMPTS", "EVENTS", "REASON"}}
	for _, d := range page.Dead {
		rows = append(rows, []string{d.ID, Time(d.AtMS), d.Origin, Number(d.Attempt), Number(len(d.Events)), Excerpt(d.Reason)})
	}
	p.Table("lllrrl", rows)
	if page.Next != "" {
		p.Gap()
		p.Line("There are more; continue with --after %s", page.Next)
	}
}

// DeadLetter adds a dead letter with the text of its events.
func (p *Page) DeadLetter(d event.DeadLetter) {
	p.Facts([][]string{
		{"Dead letter", d.ID}, {"Died", Time(d.AtMS)}, {"Reason", d.Reason}, {"Attempts", Number(d.Attempt)}, {"From", d.Origin},
		{"Last error", d.LastError}, {"Turn", d.Turn.ID}, {"Conversation", d.Turn.Conversation}, {"Thread", d.Turn.Thread},
	})
	for i, e := range slices.Concat(d.Turn.Context, d.Turn.Events) {
		role := "Event"
		if i < len(d.Turn.Context) {
			role = "Context"
		}
		p.Gap()
		p.Line("%s %s %s: %s from %s", role, e.Source, e.ID, e.Kind, Sender(e.Sender))
		for line := range strings.Lines(e.Text) {
			p.Line("  | %s", strings.TrimRight(line, "\r\n"))
		}
		for _, m := range e.Media {
			p.Line("  + %s %s", m.Kind, m.URI)
		}
	}
}
