package report

import (
	"encoding/json"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/funnel"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// The list's limits keep the page quick to open and small enough to send.
const (
	maxListedEvents = 20_000
	maxListedBytes  = 10 << 20
)

// A row is one event of the page's list.
type row struct {
	funnel.Fate
	ArrivedMS    uint64 `json:"arrived"`
	DelayMS      uint64 `json:"delay"`
	ID           string `json:"id"`
	Source       string `json:"source"`
	Conversation string `json:"conversation"`
	Sender       string `json:"sender"`
	Kind         string `json:"kind"`
	Text         string `json:"text"`
	Why          string `json:"why"`
	Score        string `json:"score,omitempty"`
	Rules        string `json:"rules,omitempty"`
	Deferred     string `json:"deferred,omitempty"`
	Turn         string `json:"turn,omitempty"`

	Recorded       event.Disposition `json:"recorded,omitempty"`
	RecordedReason string            `json:"recorded_reason,omitempty"`
	RecordedWhy    string            `json:"recorded_why,omitempty"`

	index int // in the input
	bytes int // on the page
}

// A group is the listed events that ended alike, both in the replay and in the journal.
type group struct {
	fate     funnel.Fate
	recorded event.Disposition
	rows     []*row
	full     bool // it has lost a row, and takes no more
}

// A list holds the events that the page lists. When it is over a limit, it drops the
// latest event of its largest group. So a rare outcome is listed in full, however late
// it comes and however much noise surrounds it.
type list struct {
	groups        []*group
	events, bytes int
}

func (l *list) add(r *row) {
	i := slices.IndexFunc(l.groups, func(g *group) bool { return g.fate == r.Fate && g.recorded == r.Recorded })
	if i < 0 {
		i = len(l.groups)
		l.groups = append(l.groups, &group{fate: r.Fate, recorded: r.Recorded})
	}
	if l.groups[i].full {
		return
	}
	encoded, _ := json.Marshal(r) // Strings and integers cannot fail.
	r.bytes = len(encoded)
	l.groups[i].rows = append(l.groups[i].rows, r)
	l.events++
	l.bytes += r.bytes

	for l.events > maxListedEvents || l.bytes > maxListedBytes {
		largest := slices.MaxFunc(l.groups, func(a, b *group) int { return len(a.rows) - len(b.rows) })
		last := len(largest.rows) - 1
		l.events--
		l.bytes -= largest.rows[last].bytes
		largest.rows = slices.Delete(largest.rows, last, last+1)
		largest.full = true
	}
}

// rows returns the listed events in input order.
func (l *list) rows() []*row {
	rows := make([]*row, 0, l.events)
	for _, g := range l.groups {
		rows = append(rows, g.rows...)
	}
	slices.SortFunc(rows, func(a, b *row) int { return a.index - b.index })
	return rows
}

// leftOut counts, by fate, the events of a summary that are not listed.
func (l *list) leftOut(summary funnel.Summary) []funnel.FateCount {
	missing := []funnel.FateCount{}
	for _, count := range summary.Fates {
		for _, g := range l.groups {
			if g.fate == count.Fate {
				count.Events -= len(g.rows)
			}
		}
		if count.Events > 0 {
			missing = append(missing, count)
		}
	}
	return missing
}
