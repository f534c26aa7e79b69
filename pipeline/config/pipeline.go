package config

// Pipeline is pipeline.json, with exactly the keys of contract 0.1.
// docs/configuration.md gives each key's default and range.
type Pipeline struct {
	Version    uint32     `json:"version"`
	Ingress    Ingress    `json:"ingress"`
	DeadLetter DeadLetter `json:"dead_letter"`
	Lanes      Lanes      `json:"lanes"`
	Sources    []Source   `json:"sources,omitempty"` // the first match wins
	Gate       Gate       `json:"gate"`
	Coalesce   Coalesce   `json:"coalesce"`
	Salience   Salience   `json:"salience"`
	Digest     Digest     `json:"digest"`
	Dispatch   Dispatch   `json:"dispatch"`
}

// Ingress configures the way in.
type Ingress struct {
	Queue          string `json:"queue"`
	TombstoneTTLMS uint64 `json:"tombstone_ttl_ms"`
	// BatchSize has no effect, because the store's limits size each step.
	BatchSize uint32 `json:"batch_size"`
}

// DeadLetter names the queue of turns that were given up on.
type DeadLetter struct {
	Queue string `json:"queue"`
}

// Lanes holds the four lanes.
type Lanes struct {
	Interactive Lane `json:"interactive"`
	Actionable  Lane `json:"actionable"`
	Background  Lane `json:"background"`
	Digest      Lane `json:"digest"`
}

// Lane configures one lane.
type Lane struct {
	Queue       string   `json:"queue"`
	Concurrency uint32   `json:"concurrency"`
	MaxBacklog  uint64   `json:"max_backlog"`
	Cadence     *Cadence `json:"cadence,omitempty"` // nil is instant
	Budget      *Budget  `json:"budget,omitempty"`  // nil is unlimited
}

// Budget limits the turns that a cadence releases: in a second if it is
// instant, and otherwise at a tick.
type Budget struct {
	MaxTurns          uint32 `json:"max_turns"`
	BacklogTicks      uint32 `json:"backlog_ticks"`
	DegradeDebounceMS uint64 `json:"degrade_debounce_ms"`
}

// Source configures the sources that Match names.
type Source struct {
	Match    string          `json:"match"` // a name, "prefix*" or "*"
	Ack      Ack             `json:"ack"`
	Weight   int32           `json:"weight"`
	Cadence  *Cadence        `json:"cadence,omitempty"` // nil leaves it to the lane
	Budget   *Budget         `json:"budget,omitempty"`  // ignored without Cadence
	Coalesce *SourceCoalesce `json:"coalesce,omitempty"`
}

// Ack says when an event's platform may be acknowledged.
type Ack string

// The ack policies. The last two behave alike.
const (
	AckAfterIngest   Ack = "after_ingest"
	AckAfterDispatch Ack = "after_dispatch"
	AckAfterTurn     Ack = "after_turn"
)

// SourceCoalesce overrides [Coalesce] for a source, where a field is not nil.
type SourceCoalesce struct {
	DebounceMS *uint64 `json:"debounce_ms,omitempty"`
	MaxWaitMS  *uint64 `json:"max_wait_ms,omitempty"`
	MaxEvents  *uint32 `json:"max_events,omitempty"`
}

// Gate configures who is heard. A sender entry is an id, or "<source>/<id>".
type Gate struct {
	AllowSenders   []string   `json:"allow_senders,omitempty"`
	DenySenders    []string   `json:"deny_senders,omitempty"`
	DirectMessages bool       `json:"direct_messages"`
	Groups         bool       `json:"groups"`
	BotLoop        BotLoop    `json:"bot_loop"`
	RateLimits     RateLimits `json:"rate_limits"`
	Ambient        Ambient    `json:"ambient"`
}

// BotLoop limits one bot's events in one conversation.
type BotLoop struct {
	MaxEvents uint32 `json:"max_events"`
	WindowMS  uint64 `json:"window_ms"`
}

// RateLimits holds the three token buckets. A nil one is unlimited.
type RateLimits struct {
	PerSender       *RateLimit `json:"per_sender,omitempty"`
	PerConversation *RateLimit `json:"per_conversation,omitempty"`
	PerSource       *RateLimit `json:"per_source,omitempty"`
}

// RateLimit is a token bucket that starts full.
type RateLimit struct {
	Capacity        uint32 `json:"capacity"`
	RefillPerMinute uint32 `json:"refill_per_minute"`
}

// Ambient bounds the context kept for a conversation.
type Ambient struct {
	MaxItems uint32 `json:"max_items"`
}

// Coalesce configures how a sender's events gather into a batch.
type Coalesce struct {
	DebounceMS      uint64   `json:"debounce_ms"`
	MaxWaitMS       uint64   `json:"max_wait_ms"`
	ControlPrefixes []string `json:"control_prefixes"`
}

// Salience configures scoring.
type Salience struct {
	Weights       Weights     `json:"weights"`
	Keywords      []string    `json:"keywords,omitempty"`
	KnownContacts []string    `json:"known_contacts,omitempty"`
	Thresholds    Thresholds  `json:"thresholds"`
	Borderline    *Borderline `json:"borderline,omitempty"` // nil never asks the host
	Habituation   Habituation `json:"habituation"`
}

// Weights are the terms of a score.
type Weights struct {
	Base                uint32 `json:"base"`
	Addressed           uint32 `json:"addressed"`
	Direct              uint32 `json:"direct"`
	KnownContact        uint32 `json:"known_contact"`
	Keyword             uint32 `json:"keyword"`
	AgePenaltyPerMinute uint32 `json:"age_penalty_per_minute"`
	MaxAgePenalty       uint32 `json:"max_age_penalty"`
}

// Thresholds are the lowest scores of the first three lanes.
type Thresholds struct {
	Interactive uint32 `json:"interactive"`
	Actionable  uint32 `json:"actionable"`
	Background  uint32 `json:"background"`
}

// Borderline is the band of scores, from Low up to but not including High,
// that the host is asked to classify.
type Borderline struct {
	Low           uint32 `json:"low"`
	High          uint32 `json:"high"`
	BudgetPerHour uint32 `json:"budget_per_hour"`
}

// Habituation configures how repeats lose score.
type Habituation struct {
	Window       uint32 `json:"window"` // kinds remembered for a source
	WindowMS     uint64 `json:"window_ms"`
	MaxDistance  uint32 `json:"max_distance"`
	DecayPercent uint32 `json:"decay_percent"`
}

// Digest says when a digest is released.
type Digest struct {
	MaxItems  uint32 `json:"max_items"`
	MaxWaitMS uint64 `json:"max_wait_ms"`
}

// Dispatch configures retries.
type Dispatch struct {
	BackoffBaseMS uint64 `json:"backoff_base_ms"`
	BackoffMaxMS  uint64 `json:"backoff_max_ms"`
	// GapTimeoutMS has no effect, because no turn is ever lost from a sequence.
	GapTimeoutMS uint64 `json:"gap_timeout_ms"`
}
