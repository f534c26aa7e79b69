package habituation

import (
	"math"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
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

// A position is where a habit is kept, or could be.
type position struct {
	key    uint64
	page   *page
	index  int
	serial uint64
}

// A recollection is what a source's memory has of one kind.
type recollection struct {
	repeats int      // the occurrences, within the window, of the kinds like it
	known   bool     // there is such a kind
	at      position // where that kind is kept, or else where a new one would go
	latest  uint64   // the highest serial of the source's habits
}

// recall looks for the kinds like kind. A new kind takes a free position, or else that
// of the kind met longest ago, so a storm of one kind does not erase the others.
func (s *Habits) recall(c config.Habituation, source uint64, kind kinds.Kind, now int64) (r recollection) {
	cutoff := now - work.Wait(c.WindowMS)
	oldest := position{serial: math.MaxUint64}
	for first := 0; first < int(c.Window); first += pageHabits {
		key, room := source+uint64(first), min(pageHabits, int(c.Window)-first)
		p := s.pages.Get(key, now)
		var held []habit
		if p != nil {
			held = p.habits
		}
		for i := range min(room, len(held)) {
			h := &held[i]
			r.latest = max(r.latest, h.serial)
			if h.serial < oldest.serial {
				oldest = position{key, p, i, h.serial}
			}
			if h.kind.Like(kind, int(c.MaxDistance)) && h.runs[len(h.runs)-1].at > cutoff {
				r.repeats += h.count(cutoff)
				if !r.known || h.kind == kind {
					r.at, r.known = position{key, p, i, h.serial}, true
				}
			}
		}
		if len(held) < room && oldest.serial > 0 {
			oldest = position{key, p, len(held), 0}
		}
	}
	if !r.known {
		r.at = oldest
	}
	return r
}

// remember counts occurrences of a kind that has just been recalled. With none, it only
// makes the kind known.
func (s *Habits) remember(c config.Habituation, r recollection, kind kinds.Kind, occurrences uint32, now int64) {
	var p page
	if r.at.page != nil {
		p = *r.at.page
	}
	if r.at.index == len(p.habits) {
		p.habits = append(p.habits, habit{})
	}
	h := &p.habits[r.at.index]
	if !r.known {
		h.kind, h.runs = kind, h.runs[:0]
	}
	h.serial = r.latest + 1
	h.add(run{now, occurrences}, now-work.Wait(c.WindowMS))
	s.pages.Put(r.at.key, p, now+work.Wait(c.WindowMS))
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
