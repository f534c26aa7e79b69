package event

// An AgentStatus says that the agent is not taking turns as usual.
type AgentStatus struct {
	State   AgentState `json:"state"`
	SinceMS uint64     `json:"since_ms"`
	// LastError says how the latest call that was not accepted ended. Words that
	// could come from an event are left out of it, so it is safe to log.
	LastError string `json:"last_error,omitempty"`
}

// AgentState is the kind of an [AgentStatus].
type AgentState string

// The states in which turns wait without spending attempts.
const (
	AgentBusy AgentState = "busy" // it asks for turns to be sent again later
	AgentDown AgentState = "down" // it fails every call, or cannot be reached
)
