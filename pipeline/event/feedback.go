package event

// MaxFeedback is the most items of feedback that one call or one answer may hold.
const MaxFeedback = 1000

// Feedback is a label: it says whether one event deserved the agent's attention.
// The pipeline learns from it how to treat later events like that one.
type Feedback struct {
	Event     Ref  `json:"event"`
	Important bool `json:"important"`
}

// A FeedbackScope names the labels to forget: that of one event, those of one source, or all.
type FeedbackScope struct {
	Source  string `json:"source,omitempty"`
	EventID string `json:"event_id,omitempty"` // needs Source
	All     bool   `json:"all,omitempty"`
}

// A FeedbackResult says what became of the items of one call.
type FeedbackResult struct {
	// Learned counts the labels that were new, or that replaced a different one.
	Learned int `json:"learned"`
	// Unchanged counts those that had been given before, or whose event has nothing
	// to learn from, such as a person's message to the agent.
	Unchanged int `json:"unchanged"`
	// Unknown lists the events that never arrived, or are no longer recent.
	Unknown []Ref `json:"unknown,omitempty"`
}
