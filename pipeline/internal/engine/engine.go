// Package engine is the pipeline without a loop or a clock. Its caller
// gives it the time and the inputs; it runs the stages, commits what changed,
// and returns the calls to make. The live loop, a replay and the crash
// simulation are all such callers.
//
// The store has the truth. An [Engine] forgets its state at any failure, and
// [Engine.Load] loads it again.
package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/dispatch"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/explain"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ingress"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
)

// These pass between the engine's caller and its stages.
type (
	// An Arrival is an event to ingest.
	Arrival = ingress.Arrival
	// A Call is a delivery to make.
	Call = dispatch.Call
	// A Reply is how a call ended.
	Reply = dispatch.Reply
	// Settled is an event that has ended.
	Settled = explain.Settled
)

// Options are the settings that last as long as an engine.
type Options struct {
	Instance   uint64 // random, and not zero; it also seeds a new namespace
	Classifies bool   // the host answers questions
	Arrivals   bool   // put the events for a journal in Effects.Arrived, and not just the invalid
	// KeepTextMS is how long a line of each event's text is kept. Nil leaves that as the store has it.
	KeepTextMS *int64
	// An absent host is tried again after RetryMinMS, and then less often, down to
	// once in RetryMaxMS.
	RetryMinMS, RetryMaxMS int64
}

// An Engine is one instance on a namespace. It is not safe for concurrent use.
type Engine struct {
	namespace Namespace
	options   Options
	policy    *policy.Policy
	coder     record.Coder

	state      *State // nil unless the engine is the owner
	deliveries *dispatch.Deliveries
	database   string // the one that the state was loaded from
	// recovered holds, by database, the outcomes of commits that failed but were
	// applied. The next step on that database reports them.
	recovered map[string][]Settled
}

// New returns an engine that has loaded nothing yet.
func New(namespace Namespace, p *policy.Policy, options Options) *Engine {
	return &Engine{
		namespace: namespace, options: options, policy: p,
		deliveries: dispatch.NewDeliveries(), recovered: map[string][]Settled{},
	}
}

// Configure swaps the policy.
func (e *Engine) Configure(p *policy.Policy) {
	e.policy = p
	if e.state != nil {
		e.state.Policy, e.state.reconsider = p, true
	}
}

// Agent describes a host that is busy or down, and is nil for any other.
func (e *Engine) Agent() *event.AgentStatus {
	if e.state == nil {
		return nil
	}
	return e.state.dispatcher.Agent()
}

// Answered ends a call, for the next step. A second reply to it is ignored.
func (e *Engine) Answered(call uint64, reply Reply) { e.deliveries.Answered(call, reply) }

// A Task is a caller's request. Run does as much of it as the step has room
// for. Its error is the task's own answer, and does not fail the step.
type Task struct {
	Run  func(*State) (done bool, err error)
	Done bool
	Err  error
	// Begun says that a step which ran the task has been committed.
	Begun bool
}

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
// good until the next step.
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

// reuse empties a list for the next step. After a lull it lets go, so that an idle
// engine holds neither the room nor the events.
func reuse[T any](list []T) []T {
	if len(list) == 0 {
		return nil
	}
	return list[:0]
}

func (e *Engine) withRecovered(settled []Settled) []Settled {
	recovered, ok := e.recovered[e.database]
	if !ok {
		return settled
	}
	delete(e.recovered, e.database)
	return append(recovered, settled...)
}

// dropOnFailure is deferred. It turns a panic into an error, and after any
// error forgets the state, which may be ahead of the store.
func (e *Engine) dropOnFailure(err *error) {
	if value := recover(); value != nil {
		*err = NewPanic(value)
	}
	if *err != nil {
		e.state = nil
		e.deliveries.Dropped()
	}
}

// A Panic is a fault in the engine or its store. The panic's value is left
// out, since it might hold an event's text.
type Panic struct {
	Stack []byte
	kind  string
}

// NewPanic describes a value that was just recovered.
func NewPanic(value any) *Panic { return &Panic{Stack: debug.Stack(), kind: fmt.Sprintf("%T", value)} }

func (p *Panic) Error() string { return "internal fault: a panic of type " + p.kind }

var errNotOwner = errors.New("this instance is not the owner")
