package event

// A Turn is one unit of work for the agent. Delivery is at least once, and
// only Attempt changes between deliveries, so ID is an idempotency key.
type Turn struct {
	ID           string  `json:"turn_id"`
	Lane         Lane    `json:"lane"`
	Conversation string  `json:"conversation_key"` // empty for a digest, and "storm:…" for a storm
	Thread       string  `json:"thread_key,omitempty"`
	Events       []Event `json:"events"`
	// Context is what was said nearby without being meant for the agent.
	Context []Event `json:"context,omitempty"`
	// PlatformAcks lists the events that were not acknowledged on the way in.
	PlatformAcks []Ref  `json:"platform_acks,omitempty"`
	Attempt      uint32 `json:"attempt"` // from 1
	// Summary is the turn as plain text, for a model to read: who said what, or one
	// line for each kind of event. Whatever a sender wrote stands between « and ».
	Summary string `json:"summary,omitempty"`
}

// Lane is the urgency of a turn.
type Lane string

// The lanes, most urgent first.
const (
	LaneInteractive Lane = "interactive"
	LaneActionable  Lane = "actionable"
	LaneBackground  Lane = "background"
	LaneDigest      Lane = "digest"
)

// An Answer is the host's reply to a turn.
type Answer struct {
	Status Status `json:"status"`
	// AfterMS above zero says that the host is busy: the turn is sent again after that
	// long, and spends no attempt. Zero is a failure that is retried without a backoff.
	AfterMS *uint64 `json:"after_ms,omitempty"`
	// Detail becomes the dead letter's reason when the turn is rejected. With a
	// retry, it is kept as the turn's last error.
	Detail string `json:"detail,omitempty"`
	// Feedback says which events mattered, whatever the status. It may name any recent
	// event. Only the first [MaxFeedback] items count.
	Feedback []Feedback `json:"feedback,omitempty"`
}

// Status is the kind of an [Answer].
type Status string

// The answers that a host can give.
const (
	StatusAccepted Status = "accepted"
	StatusRetry    Status = "retry"
	StatusRejected Status = "rejected"
)

// Class is the host's judgement of an event whose importance is in doubt.
type Class string

// The classes, which lead to the digest, background, actionable and
// interactive lanes.
const (
	ClassNoise      Class = "noise"
	ClassFYI        Class = "fyi"
	ClassActionable Class = "actionable"
	ClassUrgent     Class = "urgent"
)
