package event

// An Outcome says what became of an event, and why.
type Outcome struct {
	Event       Ref         `json:"event"`
	Disposition Disposition `json:"disposition"`
	Reason      Reason      `json:"reason"`
	AtMS        uint64      `json:"at_ms"`
	TurnID      string      `json:"turn_id,omitempty"`
	Lane        Lane        `json:"lane,omitempty"`
	// Score is nil if the event was never scored.
	Score *uint32 `json:"score,omitempty"`
	// Repeats counts the recent events of the same kind. They lower Score, unless
	// one of Rules says that the event is news.
	Repeats uint32 `json:"repeats,omitempty"`
	// Deferred lists each reason for which the event was put off, in the order
	// first met.
	Deferred []Reason `json:"deferred,omitempty"`
	// Rules lists the attention rules that acted on the event.
	Rules []Rule `json:"rules,omitempty"`
}

// Disposition is the state of an event.
type Disposition string

// An accepted event ends in exactly one of the last five dispositions.
const (
	Accepted  Disposition = "accepted"
	Duplicate Disposition = "duplicate"
	Deferred  Disposition = "deferred"
	Delivered Disposition = "delivered"
	Context   Disposition = "context"
	Digest    Disposition = "digest"
	Dead      Disposition = "dead"
	Dropped   Disposition = "dropped"
)

// Reason is the cause of a disposition.
type Reason string

// The reasons of contract 0.1, grouped by disposition. There are no others.
const (
	ReasonIngested Reason = "ingested"

	ReasonDuplicate Reason = "duplicate_redelivery"

	ReasonRateLimited      Reason = "rate_limited"
	ReasonHabituated       Reason = "habituated"
	ReasonNoise            Reason = "noise"
	ReasonLaneOverflow     Reason = "lane_overflow"
	ReasonScheduledCadence Reason = "scheduled_cadence"
	ReasonOverBudget       Reason = "over_budget"
	ReasonRetryRequested   Reason = "retry_requested"

	ReasonTurn Reason = "turn"

	ReasonUnaddressed Reason = "unaddressed"

	ReasonHostRejected Reason = "host_rejected"
	ReasonMaxAttempts  Reason = "max_attempts"

	ReasonInvalidEnvelope  Reason = "invalid_envelope"
	ReasonSelfEcho         Reason = "self_echo"
	ReasonSenderDenied     Reason = "sender_denied"
	ReasonSenderNotAllowed Reason = "sender_not_allowed"
	ReasonDirectDisabled   Reason = "direct_messages_disabled"
	ReasonGroupsDisabled   Reason = "groups_disabled"
	ReasonBotLoop          Reason = "bot_loop"
	ReasonRetracted        Reason = "retracted_by_sender"
)

// An Explanation tells the story of one event.
type Explanation struct {
	// Outcome is nil if the event is unknown or has been forgotten. A pending
	// event is [Accepted] or [Deferred].
	Outcome *Outcome `json:"outcome,omitempty"`
	// Why says in a sentence which rule decided. Its wording may change.
	Why string `json:"why,omitempty"`
	// Waiting is set while the event is pending.
	Waiting *Waiting `json:"waiting,omitempty"`
	// Terms is set once the event has been scored.
	Terms *Terms `json:"terms,omitempty"`
	// Labels counts the labels, all from the event's source, that stand behind Terms.Learned.
	Labels uint32 `json:"labels,omitempty"`
	// Class is set if the host classified the event's batch.
	Class Class `json:"class,omitempty"`
	// Attempts counts the attempts that its turn has spent.
	Attempts uint32 `json:"attempts,omitempty"`
	// DeadLetter is the id to redrive, while the event is in a dead letter.
	DeadLetter string `json:"dead_letter,omitempty"`
	// LastError says, in the host's own words, why it last turned the event's turn down.
	LastError string `json:"last_error,omitempty"`
	// Agent is set if the event's turn waits for an agent that is busy or down.
	Agent *AgentStatus `json:"agent,omitempty"`
}

// Waiting says where a pending event is.
type Waiting struct {
	Place Place `json:"place"`
	// UntilMS is when it is due to move on, or zero if no time is set.
	UntilMS uint64 `json:"until_ms,omitempty"`
}

// Place is somewhere that a pending event can wait.
type Place string

// The places, in the order in which an event passes them.
const (
	PlaceIngress  Place = "ingress"  // stored, and not yet gated
	PlaceBuffer   Place = "buffer"   // in a debounce buffer
	PlaceClassify Place = "classify" // for the host to classify it, or a batch before it
	PlaceCadence  Place = "cadence"  // for a tick, a budget or the end of quiet hours
	PlaceDigest   Place = "digest"   // for the next digest
	PlaceLane     Place = "lane"     // in a turn, for a slot, a retry or the host to appear
	PlaceHost     Place = "host"     // in a turn that the host is working on
)

// Terms are the parts of a score before habituation. Their sum, clamped to
// 0-100, is lowered once for each repeat.
type Terms struct {
	Base         int `json:"base"`
	Source       int `json:"source,omitempty"`
	Addressed    int `json:"addressed,omitempty"`
	Direct       int `json:"direct,omitempty"`
	KnownContact int `json:"known_contact,omitempty"`
	Keyword      int `json:"keyword,omitempty"`
	// Importance is for what the event says, beyond a shipped keyword. It is zero for a neutral text.
	Importance int `json:"importance,omitempty"`
	Age        int `json:"age,omitempty"` // zero or negative
	// Learned is for what feedback has said about events like this one.
	Learned int `json:"learned,omitempty"`
}
