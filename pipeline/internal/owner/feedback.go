package owner

import (
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/internal/jsonobject"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
)

// Labels is the argument of Feedback.
type Labels struct {
	Feedback []event.Feedback `json:"feedback"`
}

type forgotten struct {
	Forgotten int `json:"forgotten"`
}

func decodeFeedback(argument []byte) (Labels, error) {
	labels, err := eventjson.DecodeFeedback(argument)
	return Labels{labels}, err
}

func giveFeedback(in Labels, out *event.FeedbackResult) *request {
	return &request{task: engine.Task{Run: func(s *engine.State) (bool, error) {
		if len(in.Feedback) > event.MaxFeedback {
			return true, withKind(ErrInvalid, fmt.Errorf("feedback: holds more than the limit of %d items", event.MaxFeedback))
		}
		return s.Teacher.Feedback(in.Feedback, out), nil
	}}}
}

func forgetFeedback(s *engine.State, scope event.FeedbackScope) (forgotten, error) {
	if scope.All == (scope.Source != "") || scope.All && scope.EventID != "" {
		return forgotten{}, withKind(ErrInvalid, &jsonobject.Error{Why: `needs either a "source", with or without an "event_id", or "all": true`})
	}
	return forgotten{s.Teacher.ForgetFeedback(scope)}, nil
}
