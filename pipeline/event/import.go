package event

// An Import is what another queue has left behind, for a pipeline to take over.
type Import struct {
	// Outcomes are events that have ended, and that are duplicates from now on. Only
	// Event, Disposition, Reason, AtMS, TurnID and Lane are kept. Without a final
	// disposition, an event is remembered as dropped for being a duplicate.
	Outcomes []Outcome `json:"outcomes,omitempty"`
	// Work is what has not ended, oldest first.
	Work []Work `json:"work,omitempty"`
}

// Work is some events that were waiting together.
type Work struct {
	// Place is where they go on from: [PlaceIngress], [PlaceBuffer], [PlaceCadence],
	// [PlaceDigest] or [PlaceLane]. Only the first meets the gate.
	Place  Place   `json:"place"`
	Events []Event `json:"events"`
	// Lane is required with [PlaceCadence] and [PlaceLane].
	Lane Lane `json:"lane,omitempty"`
	// TurnID and Context are for [PlaceLane]. The host may have run the turn already,
	// so it keeps its id, unless the pipeline knows some of its events.
	TurnID  string  `json:"turn_id,omitempty"`
	Context []Event `json:"context,omitempty"`
	// Dead makes a dead letter of work at [PlaceLane] or [PlaceIngress]. Only its
	// Reason and Attempt are kept.
	Dead *DeadItem `json:"dead,omitempty"`
}
