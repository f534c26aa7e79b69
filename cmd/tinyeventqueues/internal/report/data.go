package report

import (
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/funnel"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/internal/printable"
	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// maxText is how many characters of each text the page carries.
const maxText = 1000

// data is what the script draws. Events are stored by column, and each distinct
// text once, which keeps a page of 100,000 events small and quick to load.
type data struct {
	Summary funnel.Summary `json:"summary"`
	StartMS uint64         `json:"start"`
	Strings []string       `json:"strings"`
	// Texts holds indexes into Strings.
	Texts     map[string][]int `json:"texts"`
	ArrivedMS []uint64         `json:"arrived"` // since StartMS
	DelayMS   []uint64         `json:"delay"`
	TurnMS    []uint64         `json:"turns"` // since StartMS

	index map[string]int
}

func newData(events []event.Event, replayed pipeline.Replayed) data {
	d := data{
		Summary: funnel.Summarize(replayed), Strings: []string{}, Texts: map[string][]int{}, index: map[string]int{},
		ArrivedMS: []uint64{}, DelayMS: []uint64{}, TurnMS: []uint64{},
	}
	if len(replayed.Events) > 0 {
		d.StartMS = replayed.Events[0].ArrivedMS
	}
	for i, x := range replayed.Events {
		e, o := redact.Event(events[i]), x.Outcome
		fate := funnel.FateOf(o)
		d.ArrivedMS = append(d.ArrivedMS, x.ArrivedMS-d.StartMS)
		d.DelayMS = append(d.DelayMS, o.AtMS-min(o.AtMS, x.ArrivedMS))
		d.add("id", e.ID)
		d.add("source", e.Source)
		d.add("conversation", e.Conversation)
		d.add("sender", show.Sender(e.Sender))
		d.add("kind", string(e.Kind))
		d.add("text", e.Text)
		d.add("disposition", string(fate.Disposition))
		d.add("cause", fate.Cause)
		d.add("why", x.Why)
		d.add("score", show.Score(x.Explanation))
		d.add("rules", show.List(o.Rules))
		d.add("deferred", show.List(o.Deferred))
		d.add("turn", o.TurnID)
	}
	for _, t := range replayed.Turns {
		d.TurnMS = append(d.TurnMS, t.AtMS-d.StartMS)
	}
	return d
}

func (d *data) add(column, s string) {
	i, ok := d.index[s]
	if !ok {
		i = len(d.Strings)
		d.index[s] = i
		d.Strings = append(d.Strings, readable(s))
	}
	d.Texts[column] = append(d.Texts[column], i)
}

// readable cuts s short and shows its control codes, but keeps its lines.
func readable(s string) string {
	lines := strings.Split(show.Cut(s, maxText), "\n")
	for i, line := range lines {
		lines[i] = printable.Line(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}
