// Package jumps notices when a figure in a routine report jumps, as when "queue depth
// 12" becomes "queue depth 50000". Package alerts does the same for alerts.
package jumps

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/reading"
)

const (
	// rowCount bounds the memory. A range that another pushes out is learned again.
	rowCount = 1 << 14
	// baseline is how many reports it takes to know a figure's usual range.
	baseline = 3
	// keepMS is how long a range is kept, so that an old spike does not hide a new one.
	keepMS = 3 * 3_600_000
)

// A usual is the range in which each figure of one kind of report has been.
type usual struct {
	key       uint64
	since     int64
	reports   uint8 // counted up to baseline
	low, high reading.Figures
}

func (u *usual) Fields(c *record.Coder) {
	record.Uint(c, &u.key)
	record.Int(c, &u.since)
	record.Uint(c, &u.reports)
	for _, figures := range [...]*reading.Figures{&u.low, &u.high} {
		for i := range figures {
			record.Uint(c, &figures[i].Unit)
			record.Float(c, &figures[i].Value)
		}
	}
}

// Ranges holds the usual ranges of recent reports.
type Ranges struct{ rows *table.Map[usual, *usual] }

// New returns ranges that have seen nothing.
func New() *Ranges { return &Ranges{table.NewMap[usual](96)} }

// Table returns the table to save.
func (s *Ranges) Table() table.Table { return s.rows }

// TellJump takes back the lowering of a repeat's score if one of its figures is far
// outside its usual range. It promotes the event if that is a percentage or a sum of
// money; any other number could be an id or a counter.
func (s *Ranges) TellJump(f *decide.Facts) decide.Decision {
	if f.IsPersonToAgent() {
		return decide.Pass
	}
	r, now := f.Reading(), f.Clock.Now
	if r.Status == reading.Firing || r.Bulk || r.Figures[0].Unit == reading.NoFigure {
		return decide.Pass
	}
	key := work.Pair(f.Names.Source, r.Kind.Key)
	before := usual{key: key, since: now, low: r.Figures, high: r.Figures}
	if row := s.rows.Get(key%rowCount, now); row != nil && row.key == key {
		before = *row
	}
	after := before
	after.reports = min(before.reports+1, baseline)
	for i, figure := range r.Figures {
		if before.reports == baseline && figure.JumpsFrom(before.low[i], before.high[i]) {
			f.Decays = 0
			f.History.Note(event.RuleJump)
			if figure.Unit != reading.Quantity {
				f.Promote()
			}
		}
		if figure.Unit == before.high[i].Unit {
			after.low[i].Value = min(before.low[i].Value, figure.Value)
			after.high[i].Value = max(before.high[i].Value, figure.Value)
		}
	}
	if after != before {
		s.rows.Put(key%rowCount, after, after.since+keepMS)
	}
	return decide.Pass
}
