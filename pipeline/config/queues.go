package config

// Queues is queues.json.
type Queues struct {
	Version uint32  `json:"version"`
	Queues  []Queue `json:"queues"`
}

// Queue declares one queue.
type Queue struct {
	Name           string `json:"name"`
	Description    string `json:"description"`
	Owner          string `json:"owner,omitempty"`
	MaxAttempts    uint32 `json:"max_attempts"`
	DedupeWindowMS uint64 `json:"dedupe_window_ms"`
	// VisibilityMS is the longest wait for one answer. Only a queue that
	// [Pipeline] does not name may leave it zero.
	VisibilityMS uint64 `json:"visibility_ms,omitempty"`
}
