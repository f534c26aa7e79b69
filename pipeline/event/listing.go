package event

// The size of a page of events or of turns.
const (
	DefaultPageSize = 50
	MaxPageSize     = 200
)

// A Query selects among the recent and the pending events. An event is listed if it
// agrees with every field that is set. The zero value asks for the newest events.
type Query struct {
	// Source, Sender and Conversation are globs, as in a rule: letter case is ignored,
	// and * stands for anything.
	Source       string `json:"source,omitempty"`
	Sender       string `json:"sender,omitempty"`
	Conversation string `json:"conversation_key,omitempty"`
	// Dispositions lists those wanted. A pending event is [Accepted] or [Deferred].
	Dispositions []Disposition `json:"dispositions,omitempty"`
	// SinceMS and UntilMS bound the time of arrival. UntilMS itself is left out.
	SinceMS uint64 `json:"since_ms,omitempty"`
	UntilMS uint64 `json:"until_ms,omitempty"`
	// Search has words that must each occur, in any letter case, in one of the event's
	// ids or in its line of text.
	Search string `json:"search,omitempty"`

	// Events names the only events to look at, at most [MaxPageSize], to see what has
	// become of those that were pending. It cannot be set together with a cursor.
	Events []Ref `json:"events,omitempty"`

	// Before is the Next of an earlier page, and asks for older events.
	Before string `json:"before,omitempty"`
	// After is the Latest of an earlier page, and asks for the events that have arrived
	// since. It cannot be set together with Before.
	After string `json:"after,omitempty"`
	// Limit is [DefaultPageSize] if it is zero, and at most [MaxPageSize].
	Limit uint32 `json:"limit,omitempty"`
}

// A Page is one page of events, newest first.
type Page struct {
	Events []ListedEvent `json:"events"`
	// Next is the Before of the following page. It is empty if there are no older events
	// to look at, and in the reply to a query with After.
	Next string `json:"next,omitempty"`
	// Latest is the After with which to ask for what is new. If more is new than fits
	// a page, the page has the oldest of it, and More is set.
	Latest string `json:"latest"`
	More   bool   `json:"more,omitempty"`
}

// A ListedEvent is an event's ids, and what has become of it so far.
type ListedEvent struct {
	Event        Ref    `json:"event"`
	Conversation string `json:"conversation_key"`
	Sender       string `json:"sender"`
	Kind         Kind   `json:"kind"`
	ArrivedAtMS  uint64 `json:"arrived_at_ms"`
	// Text is the start of the event's text, as one line. It is empty once the store
	// has erased that.
	Text string `json:"text,omitempty"`
	// Important is set if the event has had feedback.
	Important *bool `json:"important,omitempty"`
	// Explanation has no Outcome if that has been forgotten.
	Explanation
}

// A TurnQuery asks for the turns that wait for the host or are with it.
type TurnQuery struct {
	// Limit is [DefaultPageSize] if it is zero, and at most [MaxPageSize].
	Limit uint32 `json:"limit,omitempty"`
}

// A TurnPage lists the turns that are with the host, and then those that wait: the most
// urgent lane first, and within a lane the oldest.
type TurnPage struct {
	Turns []WaitingTurn `json:"turns"`
	// Total counts all such turns, listed or not.
	Total uint64 `json:"total"`
	// Agent is set while the agent is busy or down.
	Agent *AgentStatus `json:"agent,omitempty"`
}

// A WaitingTurn describes a turn that the host has not accepted yet. Until its first
// attempt it may still gain or lose events, and its ID may change with them.
type WaitingTurn struct {
	ID           string  `json:"turn_id"`
	Lane         Lane    `json:"lane"`
	Conversation string  `json:"conversation_key"`
	Waiting      Waiting `json:"waiting"`
	// SinceMS is when its first event arrived.
	SinceMS uint64 `json:"since_ms"`
	// Events counts its events. A very large turn's Summary covers only the first of them.
	Events  uint32 `json:"events"`
	Summary string `json:"summary"`
	// Attempts counts the attempts that it has spent, and LastError says how the last failed.
	Attempts  uint32 `json:"attempts,omitempty"`
	LastError string `json:"last_error,omitempty"`
}
