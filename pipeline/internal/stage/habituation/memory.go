package habituation

import (
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/kinds"
)

const (
	// pageHabits splits a source's memory over rows, so that a commit saves only
	// the part that changed.
	pageHabits = 8
	// maxRuns bounds the times kept for one kind.
	maxRuns = 8
)

// A memory holds, for each source, the kinds met most recently.
type memory struct{ pages *table.Map[page, *page] }

type page struct{ habits []habit }

// A habit is one kind, and when it was met.
type habit struct {
	kind   kinds.Kind
	serial uint64 // orders a source's habits by when they were last met
	runs   []run  // oldest first, and never empty
}

// A run is some occurrences that expire together.
type run struct {
	at    int64
	count uint32
}

func (p *page) Fields(c *record.Coder) {
	record.Slice(c, &p.habits, func(h *habit) {
		record.Uint(c, &h.kind.Print)
		record.Uint(c, &h.kind.Key)
		record.Uint(c, &h.serial)
		record.Slice(c, &h.runs, func(r *run) {
			record.Int(c, &r.at)
			record.Uint(c, &r.count)
		})
		c.Require(len(h.runs) > 0)
	})
}

// An update says what [memory.recall] does beside looking.
type update uint8

const (
	look  update = iota // nothing
	note                // makes the kind known
	occur               // counts an occurrence
)

// A position is where a habit is kept, or could be.
type position struct {
	key    uint64
	page   *page
	index  int
	serial uint64
}

// recall counts the occurrences within the window of the kinds like kind, and
// reports whether there is any such kind. A new kind takes the place of the
// one met longest ago, so a storm of one kind does not erase the others.
func (m memory) recall(c config.Habituation, source uint64, kind kinds.Kind, now int64, how update) (repeats int, known bool) {
	cutoff := now - work.Wait(c.WindowMS)
	var like position
	oldest, latest := position{serial: ^uint64(0)}, uint64(0)
	for first := 0; first < int(c.Window); first += pageHabits {
		key := source + uint64(first)
		p := m.pages.Get(key, now)
		var held []habit
		if p != nil {
			held = p.habits
		}
		for i := range min(pageHabits, int(c.Window)-first, len(held)+1) {
			if i == len(held) {
				if oldest.serial > 0 {
					oldest = position{key, p, i, 0}
				}
				continue
			}
			h := &held[i]
			latest = max(latest, h.serial)
			if h.serial < oldest.serial {
				oldest = position{key, p, i, h.serial}
			}
			if h.kind.Like(kind, int(c.MaxDistance)) && h.runs[len(h.runs)-1].at > cutoff {
				if repeats += h.count(cutoff); !known || h.kind == kind {
					like, known = position{key, p, i, h.serial}, true
				}
			}
		}
	}
	if how == look {
		return repeats, known
	}

	at := like
	if !known {
		at = oldest
	}
	var p page
	if at.page != nil {
		p = *at.page
	}
	if at.index == len(p.habits) {
		p.habits = append(p.habits, habit{})
	}
	h := &p.habits[at.index]
	if !known {
		h.kind, h.runs = kind, h.runs[:0]
	}
	h.serial = latest + 1
	next := run{at: now}
	if how == occur {
		next.count = 1
	}
	h.add(next, cutoff)
	m.pages.Put(at.key, p, now+work.Wait(c.WindowMS))
	return repeats, known
}

func (h *habit) count(cutoff int64) (count int) {
	for _, r := range h.runs {
		if r.at > cutoff {
			count += int(r.count)
		}
	}
	return count
}

// add records a run. To make room it merges the two closest in time into the
// earlier, so a count may fall early but never includes what has expired.
func (h *habit) add(next run, cutoff int64) {
	h.runs = slices.DeleteFunc(h.runs, func(r run) bool { return r.at <= cutoff })
	if len(h.runs) >= maxRuns {
		closest := 1
		for i := 2; i < len(h.runs); i++ {
			if h.runs[i].at-h.runs[i-1].at < h.runs[closest].at-h.runs[closest-1].at {
				closest = i
			}
		}
		h.runs[closest-1].count += h.runs[closest].count
		h.runs = slices.Delete(h.runs, closest, closest+1)
	}
	h.runs = append(h.runs, next)
}
