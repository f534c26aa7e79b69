package show

import (
	"cmp"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// Silences adds a list of silences.
func (p *Page) Silences(silences []event.Silence) {
	if len(silences) == 0 {
		p.Line("No silences.")
		return
	}
	rows := [][]string{{"ID", "SOURCE", "CONVERSATION", "SENDER", "UNTIL", "COMMENT"}}
	for _, s := range silences {
		rows = append(rows, []string{s.ID, cmp.Or(s.Source, "-"), cmp.Or(s.Conversation, "-"), cmp.Or(s.Sender, "-"), Time(s.UntilMS), s.Comment})
	}
	p.Table("llllll", rows)
}
