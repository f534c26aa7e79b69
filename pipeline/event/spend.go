package event

// Spend is what the agent has been given today. A day runs from midnight to
// midnight in the configured time zone. A turn counts once, however often it is sent.
type Spend struct {
	Day    string `json:"day"`     // such as "2031-01-06"
	EndsMS uint64 `json:"ends_ms"` // when the next day starts
	// Total counts every turn, and Budgeted those that the daily budget caps: all but
	// people's messages and critical alerts.
	Total    Cost `json:"total"`
	Budgeted Cost `json:"budgeted"`
	// Budget is the cap on Budgeted. A zero is no cap.
	Budget Cost `json:"budget"`
	// Digests is the part of Budgeted that digests took.
	Digests Cost `json:"digests"`
	// BySource splits Total. A digest's tokens are shared among its events' sources, and
	// its turn is counted for none. Sources beyond the first hundred are under "*".
	BySource map[string]Cost `json:"by_source,omitempty"`
}

// Cost is a number of turns, and the estimated tokens of their summaries.
type Cost struct {
	Turns  uint64 `json:"turns"`
	Tokens uint64 `json:"tokens"`
}
