package eventjson

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

const oneLabel = `{"event":{"source":"s","event_id":"1"},"important":false}`

func TestDecodeFeedbackNamesWhatIsWrong(t *testing.T) {
	for list, path := range map[string]string{
		`null`: "feedback",
		`[{"event":{"source":"s","event_id":"1"}}]`:               "feedback[0].important",
		`[{"event":{"source":"s"},"important":true}]`:             "feedback[0].event.event_id",
		`[{"event":{"source":"s","event_id":"1"},"important":1}]`: "feedback[0].important",
		"[" + strings.Repeat(oneLabel+",", 1000) + oneLabel + "]": "feedback",
	} {
		_, err := DecodeFeedback([]byte(`{"feedback":` + list + `}`))
		wantError(t, err, path, "")
	}
	_, err := DecodeTimedFeedback([]byte(oneLabel))
	wantError(t, err, "at_ms", "is required")
}

func TestFeedbackInAnAnswerNeverUndoesItsStatus(t *testing.T) {
	for list, want := range map[string][]event.Feedback{
		"[" + oneLabel + "]": {{Event: event.Ref{Source: "s", ID: "1"}}},
		`null`:               nil,
		`"thanks"`:           {{}},
	} {
		got, err := DecodeAnswer([]byte(`{"status":"accepted","feedback":` + list + `}`))
		if err != nil || !cmp.Equal(got, event.Answer{Status: event.StatusAccepted, Feedback: want}) {
			t.Errorf("%s: got %+v, %v", list, got, err)
		}
	}
}
