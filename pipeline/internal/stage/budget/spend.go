package budget

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
)

// maxSources bounds the sources that are counted apart in one day.
const maxSources = 100

// A source is what one source has cost today.
type source struct {
	name string
	cost event.Cost
}

func (s *source) Fields(c *record.Coder) {
	record.String(c, &s.name)
	record.Uint(c, &s.cost.Turns)
	record.Uint(c, &s.cost.Tokens)
}

// record adds a turn to the day's spend.
func (s *Keeper) record(d day, p priority, turn *event.Turn, tokens uint64) {
	if d.total.Turns == 0 { // A new day.
		for _, key := range s.sources.Keys(s.Clock.Now) {
			s.sources.Delete(key)
		}
	}
	add(&d.total, 1, tokens)
	if p != exempt {
		add(&d.budgeted, 1, tokens)
	}
	if p == digest {
		add(&d.digests, 1, tokens)
		events := uint64(len(turn.Events))
		for i := range events { // These shares add up to the whole.
			s.recordSource(&d, turn.Events[i].Source, 0, tokens*(i+1)/events-tokens*i/events)
		}
	} else {
		s.recordSource(&d, turn.Events[0].Source, 1, tokens)
	}
	s.days.Put(0, d, table.Never)
}

func (s *Keeper) recordSource(d *day, name string, turns, tokens uint64) {
	stored := s.sources.Get(s.Seed.Source(name), s.Clock.Now)
	if stored == nil && d.sources >= maxSources {
		name = "*"
		stored = s.sources.Get(s.Seed.Source(name), s.Clock.Now)
	}
	row := source{name: name}
	if stored != nil {
		row = *stored
	} else {
		d.sources++
	}
	add(&row.cost, turns, tokens)
	s.sources.Put(s.Seed.Source(name), row, table.Never)
}

// Spend returns what the agent has been given today.
func (s *Keeper) Spend() event.Spend {
	d := s.today()
	spend := event.Spend{
		Day: d.date, EndsMS: s.Clock.ToWall(d.end), Total: d.total, Budgeted: d.budgeted, Budget: s.limit(), Digests: d.digests,
	}
	if d.total.Turns > 0 {
		spend.BySource = map[string]event.Cost{}
		for _, key := range s.sources.Keys(s.Clock.Now) {
			row := s.sources.Get(key, s.Clock.Now)
			spend.BySource[row.name] = row.cost
		}
	}
	return spend
}
