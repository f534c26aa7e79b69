// Package event holds the payloads of contract 0.1, and the optional fields
// and types that this project adds to them. Their JSON form is the one on the
// bus. Times are Unix milliseconds.
package event

import "encoding/json"

// An Event is one inbound message, trigger or notification.
//
// Source, Conversation and Thread together name a thread. Separate threads
// never share a turn, except in a digest or a storm of alerts.
type Event struct {
	ID           string `json:"event_id"` // unique within Source
	Source       string `json:"source"`   // by convention "<family>:<name>"
	Conversation string `json:"conversation_key"`
	// Thread is nil outside any thread. An empty one makes the event invalid.
	Thread    *string `json:"thread_key,omitempty"`
	Sender    Sender  `json:"sender"`
	Kind      Kind    `json:"kind"`
	Addressed bool    `json:"addressed_to_agent"`
	Direct    bool    `json:"is_direct"` // a one-to-one conversation
	Text      string  `json:"text,omitempty"`
	Media     []Media `json:"media,omitempty"`
	// Target is the ID of the event that this one changes, answers or reacts to.
	Target string `json:"target_event_id,omitempty"`
	// Group ties together the events of one album.
	Group string `json:"group_key,omitempty"`
	// ReceivedAtMS decides the age penalty, and drives the clock of a replay.
	ReceivedAtMS uint64 `json:"received_at_ms"`
	// Raw is any JSON of the caller's. Its usual fields, such as a severity or a
	// status, help to judge the event. A turn keeps its value.
	Raw    json.RawMessage `json:"raw,omitempty"`
	RawRef *PayloadRef     `json:"raw_ref,omitempty"`
	// Severity and Alert are this project's additions to the contract, for
	// senders that know how serious an event is and which condition it is about.
	Severity Severity `json:"severity,omitempty"`
	Alert    *Alert   `json:"alert,omitempty"`
	// Dedupe is set when a payload is read. It is no part of an event's JSON, and
	// is not stored with the event, so the host never sees it.
	Dedupe Dedupe `json:"-" msgpack:"dedupe,omitempty"`
}

// Ref returns the pair that identifies e.
func (e *Event) Ref() Ref { return Ref{Source: e.Source, ID: e.ID} }

// A Ref identifies an event. Two events with the same Ref are duplicates,
// whatever they contain.
type Ref struct {
	Source string `json:"source"`
	ID     string `json:"event_id"`
}

// A Dedupe makes an event a duplicate of another from its source that has the same
// Key and was received within WindowMS, though their ids differ. It is for copies
// that cannot be given one id. The zero value does nothing.
type Dedupe struct {
	Key      string
	WindowMS int64 // at most seven days count
	// SpareID is for a sender that may use one id for many events, as it does a ticket's. If the
	// event's id is taken and the event is no copy, it gets this id and is not a duplicate.
	SpareID string
}

// A Sender is the author of an event.
type Sender struct {
	ID      string `json:"id"`
	Display string `json:"display,omitempty"`
	Self    bool   `json:"is_self"` // the agent itself
	Bot     bool   `json:"is_bot"`
}

// UnknownSender is the sender id of a delete whose platform does not say who
// made it. The platform has authorised such a delete, so it counts as the
// author's.
const UnknownSender = "(unknown)"

// Media points at an attachment, which is never fetched.
type Media struct {
	Kind string `json:"kind"` // free text, such as "image" or "file"
	URI  string `json:"uri"`
	MIME string `json:"mime,omitempty"`
}

// A PayloadRef points at a payload kept elsewhere, which is never fetched.
type PayloadRef struct {
	URI         string  `json:"uri"`
	ContentType string  `json:"content_type,omitempty"`
	Size        *uint64 `json:"size,omitempty"`
}

// Kind says what an event is.
type Kind string

// The kinds of event. There are no others.
const (
	KindMessage      Kind = "message"
	KindReply        Kind = "reply"
	KindMention      Kind = "mention"
	KindReaction     Kind = "reaction"
	KindEdit         Kind = "edit"
	KindDelete       Kind = "delete"
	KindTrigger      Kind = "trigger"
	KindNotification Kind = "notification"
)

// An IngestResult says what became of one event on the way in: accepted,
// duplicate, or dropped as invalid.
type IngestResult struct {
	Event       Ref         `json:"event"`
	Disposition Disposition `json:"disposition"`
	Reason      Reason      `json:"reason,omitempty"`
	// AckPlatform says that the platform may be acknowledged now. If it is
	// false, the event is listed in its turn's PlatformAcks.
	AckPlatform bool `json:"ack_platform"`
}
