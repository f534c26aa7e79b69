package ledger

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
)

// maxSources bounds the sources that are counted by name. The rest share
// number zero.
const maxSources = 1000

// A Tally counts the outcomes that are kept, by source and ending. Only the
// names of sources are stored; the counts are made again at each load.
type Tally struct {
	sources *table.Slab[source, *source]
	numbers map[string]uint16
	others  source
	lost    uint64
}

type source struct {
	name   string
	counts [len(endings)]uint64
	total  uint64
}

func (s *source) Fields(c *record.Coder) { record.String(c, &s.name) }

func newTally() Tally {
	return Tally{sources: table.NewSlab[source](540), numbers: map[string]uint16{}, others: source{name: "*"}}
}

func (t *Tally) restoreSources() {
	for id, s := range t.sources.All() {
		t.numbers[s.name] = uint16(id)
	}
}

// Source returns the number of a source, which lasts while it has a count.
func (t *Tally) Source(name string) uint16 {
	number, ok := t.numbers[name]
	if !ok && name != "" && t.sources.Len() < maxSources {
		number = uint16(t.sources.Add(&source{name: name}))
		t.numbers[name] = number
	}
	return number
}

// CountDead adds to the count of dead events that are not in the ledger, since
// their dead letter may yet be redriven.
func (t *Tally) CountDead(source uint16, reason event.Reason, delta int) {
	outcome := Outcome{Disposition: event.Dead, Reason: reason}
	t.count(source, outcome.ending(), delta)
}

func (t *Tally) count(number uint16, ending uint8, delta int) {
	if ending == lost {
		t.lost += uint64(delta)
		return
	}
	s := t.sources.Get(table.ID(number))
	switch {
	case number == 0:
		s = &t.others
	case s == nil: // Its row was lost to damage, and its number must not go to another.
		s = &source{name: t.others.name}
		t.sources.Supply(table.ID(number), s)
	}
	s.counts[ending] += uint64(delta)
	s.total += uint64(delta)
	if s.total == 0 && s != &t.others {
		delete(t.numbers, s.name)
		t.sources.Delete(table.ID(number))
	}
}

// Report fills in the counts of outcomes.
func (t *Tally) Report(stats *event.Stats) {
	stats.BySource, stats.ByReason = map[string]event.OutcomeCounts{}, map[event.Reason]uint64{}
	report := func(s *source) {
		for i, n := range s.counts {
			if n == 0 {
				continue
			}
			counts := stats.BySource[s.name]
			*countOf(&counts, endings[i].disposition) += n
			*countOf(&stats.Outcomes, endings[i].disposition) += n
			stats.BySource[s.name] = counts
			stats.ByReason[endings[i].reason] += n
		}
	}
	report(&t.others)
	for _, s := range t.sources.All() {
		report(s)
	}
}

func countOf(counts *event.OutcomeCounts, d event.Disposition) *uint64 {
	switch d {
	case event.Delivered:
		return &counts.Delivered
	case event.Context:
		return &counts.Context
	case event.Digest:
		return &counts.Digest
	case event.Dead:
		return &counts.Dead
	default:
		return &counts.Dropped
	}
}
