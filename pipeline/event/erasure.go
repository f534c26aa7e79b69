package event

// An Erasure names whose events to erase: one sender, or one conversation.
// The names are exact, except that a mail address is found in any letter case, and
// behind a display name.
type Erasure struct {
	Sender       string `json:"sender,omitempty"`
	Conversation string `json:"conversation_key,omitempty"`
	// Source, if set, spares the senders and conversations of that name in other sources.
	Source string `json:"source,omitempty"`
}

// Erased counts what an [Erasure] found.
type Erased struct {
	// Pending events were dropped, with [RuleErased].
	Pending uint64 `json:"pending"`
	// WithHost counts the events of turns that the host was working on. They end as
	// the host accepts their turn, and otherwise are dropped. They are not sent again.
	WithHost uint64 `json:"with_host"`
	Context  uint64 `json:"context"`
	// Dead events were taken out of their dead letters, and stay dead.
	Dead uint64 `json:"dead"`
	// Recent counts the entries in the list of events, which those above have too.
	Recent   uint64 `json:"recent"`
	Silences uint64 `json:"silences"`
	// Journal counts the events that were in a journal.
	Journal uint64 `json:"journal"`
}

// ErasedTurnID stands in an outcome for the id of a turn that spelt out an erased name.
const ErasedTurnID = "turn/erased"
