// Package engine is the pipeline without a loop or a clock. Its caller
// gives it the time and the inputs; it runs the stages, commits what changed,
// and returns the calls to make. The live loop, a replay and the crash
// simulation are all such callers.
//
// The store has the truth. An [Engine] forgets its state at any failure, and
// [Engine.Load] loads it again.
package engine

import (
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
