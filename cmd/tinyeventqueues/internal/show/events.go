package show

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// Events adds a table of events. It has a column of text only if some event has any.
func (p *Page) Events(page event.Page) {
	if len(page.Events) == 0 {
		p.Line("No recent or pending event matches.")
		return
	}
	rows := [][]string{{"ARRIVED", "SOURCE", "ID", "CONVERSATION", "SENDER", "FATE", ""}}
	for _, e := range page.Events {
		rows = append(rows, []string{Time(e.ArrivedAtMS), e.Event.Source, e.Event.ID, e.Conversation, e.Sender, fate(e.Explanation), Excerpt(e.Text)})
		if e.Text != "" {
			rows[0][6] = "TEXT"
		}
	}
	p.Table("lllllll", rows)
	if page.Next != "" {
		p.Gap()
		p.Line("There are older ones: add --before %s", page.Next)
	}
}

// Event adds one event as a line, for a list whose widths are not known in advance.
func (p *Page) Event(e event.ListedEvent) {
	p.Line("%s  %s %s  in %s from %s  %s  %s",
		Time(e.ArrivedAtMS), e.Event.Source, e.Event.ID, e.Conversation, e.Sender, fate(e.Explanation), Excerpt(e.Text))
}

// fate says in a few words where an event went, and for what reason and rules.
func fate(x event.Explanation) string {
	o := x.Outcome
	if o == nil {
		return "forgotten"
	}
	// The reason "turn" says nothing, but the lane does, or what sent the event to the digest.
	details := []string{string(o.Reason)}
	switch {
	case o.Disposition == event.Delivered:
		details = []string{string(o.Lane)}
	case o.Disposition == event.Digest || x.Waiting != nil:
		details = []string{List(o.Deferred)}
	}
	details = slices.DeleteFunc(append(details, List(o.Rules)), func(detail string) bool { return detail == "" })
	where := string(o.Disposition)
	if x.Waiting != nil {
		where = "waiting " + cmp.Or(places[x.Waiting.Place], string(x.Waiting.Place))
	}
	if len(details) == 0 {
		return where
	}
	return fmt.Sprintf("%s (%s)", where, List(details))
}
