package eventjson

import (
	"github.com/tinyhumansai/tinyeventqueues/internal/jsonobject"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// DecodeFeedback decodes {"feedback": [...]}, and ignores any other key. The error is
// an [*Error].
func DecodeFeedback(object []byte) ([]event.Feedback, error) {
	decoded, err := jsonobject.DecodeUnder[struct {
		Feedback []event.Feedback `json:"feedback"`
	}](&feedbackListField, object, fromPrograms)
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
	return jsonobject.DecodeUnder[TimedFeedback](&timedFeedbackField, data, fromPeople)
}
