package event

// Stats is a count of everything that a pipeline holds and remembers.
type Stats struct {
	// Queues has six entries: ingress, the four lanes, and the dead letters.
	// Ingress counts events, and the others count turns. Queues and Held describe the same
	// pending work, so they must not be added together. Events in a debounce or waiting
	// for a class are delayed in ingress, and turns that a cadence or the digest is still
	// gathering are delayed on their lanes.
	Queues []QueueDepth `json:"queues"`
	// Outcomes counts the settled events that are still remembered.
	Outcomes OutcomeCounts `json:"outcomes"`
	// Held counts the pending events, by where they wait.
	Held Held `json:"held"`
	// Accepted counts every event ever accepted. It equals the sum of Outcomes,
	// Held, Expired and Forgotten.
	Accepted uint64 `json:"accepted"`
	// Expired counts the settled events whose retention has ended.
	Expired uint64 `json:"expired"`
	// Forgotten counts those that were forgotten early, for want of room.
	Forgotten uint64 `json:"forgotten"`
	// Duplicates counts every event ever refused as a duplicate. Those since
	// the last commit are lost if the process is killed.
	Duplicates uint64 `json:"duplicates"`
	// BySource splits Outcomes by source. Sources beyond the first thousand
	// are counted together under "*".
	BySource map[string]OutcomeCounts `json:"by_source,omitempty"`
	// ByReason splits Outcomes by reason. An event of a digest counts under the
	// reason for which it went there.
	ByReason map[Reason]uint64 `json:"by_reason,omitempty"`
	// OldestWaitingMS is the age of the oldest pending work.
	OldestWaitingMS uint64 `json:"oldest_waiting_ms"`
	// Agent is set while the agent is busy or down.
	Agent *AgentStatus `json:"agent,omitempty"`
	// Spend is what the agent has been given today.
	Spend Spend `json:"spend"`
}

// QueueDepth is the size of one queue.
type QueueDepth struct {
	Queue   string `json:"queue"`
	Ready   uint64 `json:"ready"`
	Delayed uint64 `json:"delayed"`
	Leased  uint64 `json:"leased"`
	Dead    uint64 `json:"dead"`
}

// OutcomeCounts counts events by final disposition.
type OutcomeCounts struct {
	Delivered uint64 `json:"delivered"`
	Context   uint64 `json:"context"`
	Digest    uint64 `json:"digest"`
	Dead      uint64 `json:"dead"`
	Dropped   uint64 `json:"dropped"`
}

// Total returns the sum of the counts.
func (c OutcomeCounts) Total() uint64 {
	return c.Delivered + c.Context + c.Digest + c.Dead + c.Dropped
}

// Held counts pending events by [Place].
type Held struct {
	Ingress  uint64 `json:"ingress"`
	Buffer   uint64 `json:"buffer"`
	Classify uint64 `json:"classify"`
	Cadence  uint64 `json:"cadence"`
	Digest   uint64 `json:"digest"`
	Turns    uint64 `json:"turns"` // on a lane or with the host
}

// Total returns the number of pending events.
func (h Held) Total() uint64 {
	return h.Ingress + h.Buffer + h.Classify + h.Cadence + h.Digest + h.Turns
}

// A DeadItem describes a turn that was given up on.
type DeadItem struct {
	ID      string `json:"id"`
	Origin  string `json:"origin"` // the queue that it came from
	Reason  string `json:"reason"` // free text, not a [Reason]
	Attempt uint32 `json:"attempt"`
	Events  []Ref  `json:"events"`
	AtMS    uint64 `json:"at_ms,omitempty"` // when it died
	// LastError says how its last delivery failed, in the host's own words.
	LastError string `json:"last_error,omitempty"`
}

// A DeadPage is one page of dead letters, oldest first.
type DeadPage struct {
	Dead []DeadItem `json:"dead"`
	// Next continues the list, and is empty on the last page.
	Next string `json:"next,omitempty"`
}

// A DeadLetter is a [DeadItem] with the whole of its turn.
type DeadLetter struct {
	DeadItem
	Turn Turn `json:"turn"`
}

// A DrainReport counts what one pass moved.
type DrainReport struct {
	Ingested   uint64 `json:"ingested"`   // events gated
	Flushed    uint64 `json:"flushed"`    // buffers
	Scheduled  uint64 `json:"scheduled"`  // entries that a cadence released
	Dispatched uint64 `json:"dispatched"` // deliveries, whatever the answer
	Dead       uint64 `json:"dead"`       // turns
	Pruned     uint64 `json:"pruned"`     // expired outcomes
}

// A Silence sends matching events to the digest until a time. An event matches
// if it agrees with each of Source, Conversation and Sender that is set, and at
// least one must be.
type Silence struct {
	ID           string `json:"id,omitempty"`     // given by the pipeline
	Source       string `json:"source,omitempty"` // a name, or "prefix*"
	Conversation string `json:"conversation_key,omitempty"`
	Sender       string `json:"sender,omitempty"`
	UntilMS      uint64 `json:"until_ms"`
	Comment      string `json:"comment,omitempty"`
}
