package eventjson

import "github.com/tinyhumansai/tinyeventqueues/pipeline/event"

var (
	feedbackMembers = []field{
		{name: "event", required: true, members: []field{{name: "source", required: true}, {name: "event_id", required: true}}},
		{name: "important", required: true},
	}
	feedbackListField = field{members: []field{
		{name: "feedback", required: true, items: &field{members: feedbackMembers}, maxItems: event.MaxFeedback},
	}}
	timedFeedbackField = field{members: append([]field{{name: "at_ms", required: true}}, feedbackMembers...)}
)

// DecodeFeedback decodes {"feedback": [...]}, and ignores any other key. The error is
// an [*Error].
func DecodeFeedback(object []byte) ([]event.Feedback, error) {
	decoded, err := decode[struct {
		Feedback []event.Feedback `json:"feedback"`
	}](object, &feedbackListField, fromPrograms)
	return decoded.Feedback, err
}

// TimedFeedback is an item of feedback in a file, with the time at which it was given.
type TimedFeedback struct {
	Event     event.Ref `json:"event"`
	Important bool      `json:"important"`
	AtMS      uint64    `json:"at_ms"`
}

// DecodeTimedFeedback decodes one item from a file. The error is an [*Error].
func DecodeTimedFeedback(data []byte) (TimedFeedback, error) {
	return decode[TimedFeedback](data, &timedFeedbackField, fromPeople)
}
