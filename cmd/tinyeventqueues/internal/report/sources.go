package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// How many sources the flow chart and the table have room for.
const (
	chartedSources = 8
	tabledSources  = 10
)

// A source is the count of one source's events.
type source struct {
	Name   string                    `json:"name"`
	Events int                       `json:"events"`
	Ends   map[event.Disposition]int `json:"ends"`
	Turns  int                       `json:"turns"`

	first    int // how many sources were seen before it, which breaks ties
	lastTurn string
}

func (s *source) filtered() int { return s.Events - s.Ends[event.Delivered] }

type sources map[string]*source

func (all sources) add(name string, o *event.Outcome) {
	s := all[name]
	if s == nil {
		s = &source{Name: name, Ends: map[event.Disposition]int{}, first: len(all)}
		all[name] = s
	}
	s.Events++
	s.Ends[o.Disposition]++
	// The events of a turn get their outcomes one after another.
	if o.Disposition == event.Delivered && o.TurnID != s.lastTurn {
		s.Turns++
		s.lastTurn = o.TurnID
	}
}

type sourcesData struct {
	Count    int       `json:"count"`
	Busiest  []*source `json:"busiest"`
	Rest     *source   `json:"rest"` // the sum of those that are not among the busiest
	Noisiest []*source `json:"noisiest"`
}

func (all sources) data() sourcesData {
	byEvents := slices.SortedFunc(maps.Values(all), func(a, b *source) int { return cmp.Or(b.Events-a.Events, a.first-b.first) })
	byFiltered := slices.SortedStableFunc(slices.Values(byEvents), func(a, b *source) int { return b.filtered() - a.filtered() })
	d := sourcesData{Count: len(all), Busiest: byEvents, Noisiest: byFiltered[:min(len(all), tabledSources)]}
	if len(all) > chartedSources {
		d.Busiest = byEvents[:chartedSources-1]
		d.Rest = &source{Ends: map[event.Disposition]int{}}
		for _, s := range byEvents[chartedSources-1:] {
			d.Rest.Events += s.Events
			for disposition, n := range s.Ends {
				d.Rest.Ends[disposition] += n
			}
		}
	}
	return d
}
