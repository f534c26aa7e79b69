package engine

import (
	"context"
	"errors"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

var errNotOwner = errors.New("this instance is not the owner")

// Input is what one step is to do.
type Input struct {
	Tasks    []*Task
	Stages   bool // move work up to the lanes
	Dispatch bool // start deliveries
	// EvenIfAbsent starts them without waiting out the pause for an absent host.
	EvenIfAbsent bool
	// UrgentOnly starts only the deliveries that a person waits for.
	UrgentOnly bool
	Verify     bool // make sure of being the owner, even with nothing to commit
	Renew      bool // commit, even with nothing to write, to show signs of life
	// Linger leaves changes that nobody waits for to a later commit.
	Linger bool
	// Overlap lets a step that accepts many events judge them while it commits them,
	// and not before. Their turns then start with the next commit.
	Overlap bool
	// Prefetch says that the caller passes its calls through a [dispatch.CallQueue].
	Prefetch bool
}

// Effects is what the caller has to do after a step. Its Calls and Settled are
// valid until the next step.
type Effects struct {
	Calls     []Call
	Questions []Question
	Arrived   []Arrived
	Settled   []Settled
	Report    event.DrainReport
	Repair    *Repair // made by the load before this step
	// UnknownFeedback counts the labels in the host's answers that named no recent event.
	UnknownFeedback int

	Touched    bool  // the store was asked, and this engine is still the owner
	Committed  bool  // the step committed, which replaced the head
	Lingering  bool  // there are changes that are not committed
	Overlapped bool  // the stages ran during the commit, so they have changes for the next
	More       bool  // work is due that did not fit, so step again at once
	WakeInMS   int64 // until more work is due; may be work.Never
}

// Step applies the answers and the tasks, runs the stages, and commits, all as
// of one wall time. Only after it returns may the tasks be answered. If it
// fails, the engine is no longer the owner, and the tasks' results are void.
func (e *Engine) Step(ctx context.Context, wallMS int64, in Input) (effects Effects, err error) {
	s := e.state
	if s == nil {
		return Effects{}, errNotOwner
	}
	defer e.dropOnFailure(&err)
	s.begin(ctx, wallMS)
	ran, overlap := s.pass(in)
	if s.Err != nil {
		return Effects{}, s.Err
	}

	awaited := len(in.Tasks) > 0 || len(s.dispatcher.Calls) > 0 || len(s.effects.Questions) > 0
	switch {
	case overlap:
		effects, err = e.commitOverlapped(ctx)
	case in.Linger && s.Changed() && !awaited && !s.More && !in.Verify && !in.Renew:
		return Effects{Lingering: true, WakeInMS: s.wakeIn()}, nil
	case s.Changed() || in.Renew:
		err = e.commit(ctx, awaited)
		effects = s.takeEffects()
		effects.Touched, effects.Committed = true, true
	case awaited || in.Verify:
		err = e.namespace.Confirm(ctx)
		effects = s.takeEffects()
		effects.Touched = true
	default:
		effects = s.takeEffects()
	}
	if err != nil {
		return Effects{}, err
	}

	for _, t := range ran {
		t.Begun = true
	}
	e.deliveries.Committed()
	effects.Settled = e.withRecovered(effects.Settled)
	effects.More, effects.WakeInMS = s.More || s.Busy() || overlap, s.wakeIn()
	return effects, nil
}

// takeEffects returns what the stages have left for the caller since it was last called.
func (s *State) takeEffects() Effects {
	effects := s.effects
	effects.Calls, effects.Settled, effects.Report = s.dispatcher.Calls, s.Settled, s.Report
	s.effects, s.Report = Effects{}, event.DrainReport{}
	s.dispatcher.Calls, s.Settled = reuse(s.dispatcher.Calls), reuse(s.Settled)
	if s.Settled == nil {
		s.reported = nil
	}
	return effects
}

// reuse empties a list for the next step. It returns nil for a list that this step did
// not use, so that an idle engine keeps neither its memory nor the events in it.
func reuse[T any](list []T) []T {
	if len(list) == 0 {
		return nil
	}
	return list[:0]
}

// withRecovered puts first the outcomes of any commit that failed but was applied.
func (e *Engine) withRecovered(settled []Settled) []Settled {
	recovered, ok := e.recovered[e.database]
	if !ok {
		return settled
	}
	delete(e.recovered, e.database)
	return append(recovered, settled...)
}
