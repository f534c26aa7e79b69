// Package dispatch hands turns to the host, and acts on its answers: a turn ends,
// waits to be tried again, or becomes a dead letter. Package health decides which of
// these follows a failure.
//
// A step is one pass of the engine over its stages, and ends in one commit. In each,
// the engine calls [Dispatcher.ApplyAnswer] for the answers that have come, and then
// [Dispatcher.Start]. It makes the new calls only once the step is committed.
package dispatch

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/backlog"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/budget"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/deadletter"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/health"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/lanes"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/turns"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
)

// A Call is a delivery to make. Answer it with [Deliveries.Answered].
type Call struct {
	ID        uint64
	Turn      event.Turn
	Slot      work.Lane // the lane whose concurrency it uses
	TimeoutMS int64
	// Concurrency is zero, unless the call is prefetched. It then has to wait in a
	// [CallQueue] until its lane has fewer calls open than this.
	Concurrency int
}

// Options are the settings that last as long as a loaded state.
type Options struct {
	Instance uint64 // identifies the running pipeline that makes the calls
	Database string // identifies the database that the state was loaded from
	// An absent host is tried again after RetryMinMS, and then less often, down to
	// once in RetryMaxMS.
	RetryMinMS, RetryMaxMS int64
}

// A Dispatcher starts the calls of one loaded state, and applies their answers.
type Dispatcher struct {
	*backlog.Backlog
	// Calls are the deliveries to make once the step is committed.
	Calls []Call
	// OnFeedback takes the feedback in an answer, before the turn's events settle.
	OnFeedback func([]event.Feedback)

	options    Options
	lanes      *lanes.Lanes
	turns      *turns.Builder
	budget     *budget.Keeper
	dead       *deadletter.Letters
	health     *health.Monitor // kept in the head record
	deliveries *Deliveries     // kept by the engine, so that open calls outlive a reload of the state

	interrupted   []*work.Batch // the turns that the store had in flight; set only while the state is loading
	suspect       *work.Batch   // the turn in flight during whose earlier calls the process died, if any
	lastFailed    *work.Batch   // the turn whose call failed last, until the next Start
	backingOff    []backoff     // the waits that the next accepted call ends
	sequels       []sequel      // the turns that should not overtake a warning
	absence       health.Absence
	heldCall      heldCall
	prefetchDepth [work.Slots]int // how many calls each lane may prefetch
	provider      providerOutage
	giveUpAt      int64 // when to look for turns that have waited too long; zero is at once
}

// New returns a dispatcher of the turns on l.
func New(
	b *backlog.Backlog, l *lanes.Lanes, t *turns.Builder, keeper *budget.Keeper, dead *deadletter.Letters,
	m *health.Monitor, deliveries *Deliveries, o Options,
) *Dispatcher {
	s := &Dispatcher{Backlog: b, options: o, lanes: l, turns: t, budget: keeper, dead: dead, health: m, deliveries: deliveries}
	dead.OnRedrive = s.EndPause
	return s
}

// Restore puts a turn that was loaded on its lane. Call Adopt after the last.
func (s *Dispatcher) Restore(b *work.Batch) {
	if b.Is(work.InFlight) {
		b.Flags &^= work.InFlight
		s.interrupted = append(s.interrupted, b)
	}
	s.lanes.Restore(b)
}

// Remove takes a turn off its lane.
func (s *Dispatcher) Remove(b *work.Batch) { s.lanes.Remove(b) }

// EndPause ends the pause for an absent host, for a turn that a person is waiting for.
func (s *Dispatcher) EndPause() { s.absence.EndPause() }
