package owner

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
)

// A phase is how far a drain has got. First every stage runs until nothing is due, then
// each lane starts the calls that it has room for, and then those calls end.
type phase uint8

const (
	runningStages phase = iota
	dispatching
	awaitingCalls
)

// drains holds the calls of Drain, which are carried out one at a time.
type drains struct {
	queue   []*request
	phase   phase
	report  event.DrainReport
	awaited map[uint64]bool // the host calls that the first drain has started
}

func (d *drains) add(r *request) { d.queue = append(d.queue, r) }
func (d *drains) any() bool      { return len(d.queue) > 0 }

func (d *drains) ended(call uint64) { delete(d.awaited, call) }

// prepare sets a step's input to what the present phase of the drain needs.
func (d *drains) prepare(in *engine.Input, hasHost bool) {
	if !d.any() {
		return
	}
	in.Linger = false
	switch d.phase {
	case runningStages:
		in.Verify, in.Stages = true, hasHost
	case dispatching:
		in.Dispatch, in.EvenIfAbsent = hasHost, true
	}
}

// advance notes a step, and reports whether the drain needs another at once.
func (d *drains) advance(effects engine.Effects) (again bool) {
	if !d.any() {
		return false
	}
	r, step := &d.report, effects.Report
	r.Ingested, r.Flushed, r.Scheduled = r.Ingested+step.Ingested, r.Flushed+step.Flushed, r.Scheduled+step.Scheduled
	r.Dispatched, r.Dead, r.Pruned = r.Dispatched+step.Dispatched, r.Dead+step.Dead, r.Pruned+step.Pruned
	if d.awaited == nil {
		d.awaited = map[uint64]bool{}
	}
	if d.phase != awaitingCalls {
		for _, c := range effects.Calls {
			d.awaited[c.ID] = true
		}
		for _, q := range effects.Questions {
			d.awaited[q.ID] = true
		}
	}
	switch {
	case effects.More:
		return true
	case d.phase == runningStages && len(effects.Calls) == 0 && len(d.awaited) > 0:
		return false // The drain waits for the host to answer its questions.
	case d.phase != awaitingCalls:
		d.phase++
		return true
	case len(d.awaited) > 0:
		return false
	}
	*d.queue[0].report = d.report
	d.queue[0].done <- nil
	*d = drains{queue: d.queue[1:]}
	return d.any()
}

func (d *drains) fail(err error) {
	for _, r := range d.queue {
		r.done <- err
	}
	*d = drains{}
}
