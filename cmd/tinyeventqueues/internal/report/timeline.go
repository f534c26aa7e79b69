package report

import (
	"math"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const (
	second = 1000
	minute = 60 * second
	hour   = 60 * minute
	day    = 24 * hour

	// The timeline has about this many bars, and labels under them.
	timelineBars   = 120
	timelineLabels = 10
)

// roundSteps are the lengths of time below a day that a bar or a label may stand for.
var roundSteps = []uint64{
	second, 2 * second, 5 * second, 10 * second, 15 * second, 30 * second,
	minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute,
	hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour,
}

// A timeline keeps the time of every arrival and turn, because the length of a bar is
// known only at the end.
type timeline struct {
	arrivals map[event.Disposition][]uint64
	turns    []uint64
}

type timelineData struct {
	FirstMS     uint64 `json:"first"` // of the arrivals
	LastMS      uint64 `json:"last"`
	StepMS      uint64 `json:"step"`
	LabelStepMS uint64 `json:"label_step"`
	Bars        []bar  `json:"bars"`
}

type bar struct {
	AtMS   uint64                    `json:"at"`
	Events int                       `json:"events"`
	Turns  int                       `json:"turns"`
	Ends   map[event.Disposition]int `json:"ends"`
}

func (t *timeline) data() timelineData {
	if len(t.arrivals) == 0 {
		return timelineData{}
	}
	d := timelineData{FirstMS: math.MaxUint64}
	for _, times := range t.arrivals {
		d.FirstMS = min(d.FirstMS, slices.Min(times))
		d.LastMS = max(d.LastMS, slices.Max(times))
	}
	end := d.LastMS
	if len(t.turns) > 0 {
		end = max(end, slices.Max(t.turns))
	}
	d.StepMS = roundStep((end-d.FirstMS)/timelineBars, second)
	start := d.FirstMS - d.FirstMS%d.StepMS
	for at := start; at <= end; at += d.StepMS {
		d.Bars = append(d.Bars, bar{AtMS: at, Ends: map[event.Disposition]int{}})
	}
	d.LabelStepMS = roundStep(d.StepMS*uint64(len(d.Bars))/timelineLabels, d.StepMS)

	for disposition, times := range t.arrivals {
		for _, at := range times {
			b := &d.Bars[(at-start)/d.StepMS]
			b.Events++
			b.Ends[disposition]++
		}
	}
	for _, at := range t.turns {
		d.Bars[(at-start)/d.StepMS].Turns++
	}
	return d
}

// roundStep returns a round length of time that is at least ms, and a multiple of unit.
func roundStep(ms, unit uint64) uint64 {
	for _, step := range roundSteps {
		if step >= ms && step%unit == 0 {
			return step
		}
	}
	whole := max(unit, day)
	return max(1, (ms+whole-1)/whole) * whole
}
