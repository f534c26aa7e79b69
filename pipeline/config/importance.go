package config

// Importance gives what an event's score gains or loses for what the event says.
type Importance struct {
	Critical int32 `json:"critical"` // 40
	Error    int32 `json:"error"`    // 20
	Request  int32 `json:"request"`  // a question or request to the reader; 20
	Warning  int32 `json:"warning"`  // 10
	Routine  int32 `json:"routine"`  // a success or a small matter; -5
	Bulk     int32 `json:"bulk"`     // -15
	Words    Words `json:"words"`
}

// Words extends the shipped word lists. An entry is a word or a phrase, in any language.
type Words struct {
	Critical []string `json:"critical,omitempty"`
	Failure  []string `json:"failure,omitempty"`
	Warning  []string `json:"warning,omitempty"`
	Success  []string `json:"success,omitempty"`
	Recovery []string `json:"recovery,omitempty"`
	Negation []string `json:"negation,omitempty"`
	Request  []string `json:"request,omitempty"`
	Bulk     []string `json:"bulk,omitempty"`
	// Subject and Customer are nouns, such as "host" and "order", that a name or
	// number follows.
	Subject  []string `json:"subject,omitempty"`
	Customer []string `json:"customer,omitempty"`
	// Neutral takes its meaning from a shipped word, or from the words of a phrase.
	Neutral []string `json:"neutral,omitempty"`
}

// Alerts says how often the agent hears of one alert, and of one kind of alert.
type Alerts struct {
	// ReminderMS is how long a severe alert that has not changed stays untold. Three hours.
	ReminderMS uint64 `json:"reminder_ms"`
	// StormTurns is how many alerts of one kind get turns of their own before the
	// rest share turns. Zero is unlimited. 5.
	StormTurns uint32 `json:"storm_turns"`
}

// Allowance is a source's token bucket of turns for events that are not promoted.
// It applies where the cadence is instant.
type Allowance struct {
	Turns         uint32 `json:"turns"`           // zero is unlimited; 20
	RefillPerHour uint32 `json:"refill_per_hour"` // 10
}

// Flood is a source's token bucket for important events that meet an exhausted rate
// limit and get nothing from the [Reserve]. They share turns. A token is for one kind of
// event in one minute, and twenty times as many events may pass in all.
type Flood struct {
	Capacity      uint32 `json:"capacity"`        // zero lets none pass; 500
	RefillPerHour uint32 `json:"refill_per_hour"` // 1800
}
