package eventjson

import (
	"github.com/tinyhumansai/tinyeventqueues/internal/jsonobject"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// These are the fields that the contract requires, or forbids to be null.

type field = jsonobject.Field

var eventField = field{Members: []field{
	{Name: "event_id", Required: true},
	{Name: "source", Required: true},
	{Name: "conversation_key", Required: true},
	{Name: "sender", Required: true, Members: []field{{Name: "id", Required: true}, {Name: "is_self"}, {Name: "is_bot"}}},
	{Name: "kind", Required: true},
	{Name: "received_at_ms", Required: true},
	{Name: "addressed_to_agent"},
	{Name: "is_direct"},
	{Name: "text"},
	{Name: "media", Items: &field{Members: []field{{Name: "kind", Required: true}, {Name: "uri", Required: true}}}},
	{Name: "raw_ref", Nullable: true, Members: []field{{Name: "uri", Required: true}}},
}}

var ingestField = field{Members: []field{{Name: "events", Required: true, Items: &eventField, MaxItems: MaxEvents}}}

// requiring returns the rules of an object that must have the named member.
func requiring(name string) *field { return &field{Members: []field{{Name: name, Required: true}}} }

var (
	feedbackMembers = []field{
		{Name: "event", Required: true, Members: []field{{Name: "source", Required: true}, {Name: "event_id", Required: true}}},
		{Name: "important", Required: true},
	}
	feedbackListField = field{Members: []field{
		{Name: "feedback", Required: true, Items: &field{Members: feedbackMembers}, MaxItems: event.MaxFeedback},
	}}
	timedFeedbackField = field{Members: append([]field{{Name: "at_ms", Required: true}}, feedbackMembers...)}
)
