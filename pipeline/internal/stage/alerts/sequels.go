package alerts

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/reading"
)

// waitMS is how long an event is taken to be waiting for its tick, at most.
const waitMS = 24 * 3_600_000

// A place is the thread in which the latest news of an alert was left to wait.
type place struct{ group, thread uint64 }

func (p *place) Fields(c *record.Coder) {
	record.Uint(c, &p.group)
	record.Uint(c, &p.thread)
}

// Sequels keeps the news of one alert in order. Each event about an alert may come in a
// thread of its own, so a warning that waits for its tick could otherwise reach the
// agent after its escalation or its recovery, and seem to be the latest word.
type Sequels struct{ places *table.Map[place, *place] }

// NewSequels returns a memory of no waiting alerts.
func NewSequels() *Sequels { return &Sequels{table.NewMap[place](40)} }

// Table returns the table to save.
func (s *Sequels) Table() table.Table { return s.places }

// KeepOrder notes where an alert waits on the background lane, and has it go ahead of
// more urgent news about it.
func (s *Sequels) KeepOrder(f *decide.Facts) decide.Decision {
	// The score is looked at first, so that an ordinary event need not be read again.
	if f.History.Terms().Importance == 0 && f.History.Terms().Keyword == 0 || f.Reading().Status == reading.NoStatus {
		return decide.Pass
	}
	group, now := Group(f), f.Clock.Now
	if f.Batch.Lane != work.Background {
		if p := s.places.Get(group%rowCount, now); p != nil && p.group == group && p.thread != f.Names.Thread {
			f.Batch.After = p.thread
		}
	} else if f.Reading().Status == reading.Firing {
		s.places.Put(group%rowCount, place{group, f.Names.Thread}, now+waitMS)
	}
	return decide.Pass
}
