package stagetest

import (
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/work"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/analysis"
)

// Facts returns the facts about an event that has no history yet, at a wall time.
func Facts(p *policy.Policy, e *event.Event, wall int64) *decide.Facts {
	return &decide.Facts{Policy: p, Clock: At(wall), Event: e, Analysis: analysis.Of(e), Names: Seed.Names(e), History: new(work.History)}
}

// Self makes an event the agent's own.
func Self(e *event.Event) { e.Sender.Self = true }

// Elsewhere moves an event to another conversation.
func Elsewhere(e *event.Event) { e.Conversation = "elsewhere" }

// Source sets an event's source.
func Source(name string) func(*event.Event) { return func(e *event.Event) { e.Source = name } }
