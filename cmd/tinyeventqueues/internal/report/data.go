package report

import (
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/funnel"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/internal/printable"
	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/journal"
)

// maxText is how many characters of each text the page carries.
const maxText = 1000

// A Report gathers a page's data as a replay runs. Its charts and totals count every
// event, and its list is capped.
type Report struct {
	pending  map[int]*row // by position in the input
	list     list
	sources  sources
	timeline timeline
}

// New returns a report of no events.
func New() *Report {
	return &Report{pending: map[int]*row{}, sources: sources{}, timeline: timeline{arrivals: map[event.Disposition][]uint64{}}}
}

// AddArrival notes what the list shows of the event at a position in the input.
func (r *Report) AddArrival(index int, arrived *event.Event) {
	e := *arrived
	e.Text, e.Raw = redact.Message(e.Text, e.Raw)
	r.pending[index] = &row{
		index: index, ID: readable(e.ID), Source: readable(e.Source), Conversation: readable(e.Conversation),
		Sender: readable(show.Sender(e.Sender)), Kind: readable(string(e.Kind)), Text: readable(e.Text),
	}
}

// AddOutcome notes what became of that event in the replay, and really did according
// to a journal. The ending is zero if no journal says.
func (r *Report) AddOutcome(index int, e pipeline.ReplayedEvent, recorded journal.Ending) {
	row, o := r.pending[index], e.Outcome
	delete(r.pending, index)
	row.Fate = funnel.FateOf(o)
	row.ArrivedMS, row.DelayMS = e.ArrivedMS, funnel.DelayMS(e)
	row.Why, row.Score, row.Turn = readable(e.Why), readable(show.Score(e.Explanation)), readable(o.TurnID)
	row.Rules, row.Deferred = readable(show.List(o.Rules)), show.List(o.Deferred)
	row.Recorded, row.RecordedReason, row.RecordedWhy = recorded.Disposition, readable(string(recorded.Reason)), readable(recorded.Why)
	r.list.add(row)
	r.sources.add(row.Source, o)
	r.timeline.arrivals[o.Disposition] = append(r.timeline.arrivals[o.Disposition], e.ArrivedMS)
}

// AddTurn notes the time of a delivery.
func (r *Report) AddTurn(atMS uint64) { r.timeline.turns = append(r.timeline.turns, atMS) }

// data is what the script draws.
type data struct {
	Summary  funnel.Summary       `json:"summary"`
	Record   []funnel.RecordCount `json:"record"` // null unless a journal was replayed
	Sources  sourcesData          `json:"sources"`
	Timeline timelineData         `json:"timeline"`
	Events   []*row               `json:"events"`
	LeftOut  []funnel.FateCount   `json:"left_out"`
}

// readable cuts s short and shows its control codes, but keeps its lines.
func readable(s string) string {
	lines := strings.Split(show.Cut(s, maxText), "\n")
	for i, line := range lines {
		lines[i] = printable.Line(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}
