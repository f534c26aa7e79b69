package remote

import (
	"net/http"
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
)

func FuzzAnswers(f *testing.F) {
	f.Add("120", "", `{"feedback":[{"event":{"source":"a","event_id":"b"},"important":true}]}`)
	f.Add("Tue, 05 Jan 2027 10:02:00 GMT", "Tue, 05 Jan 2027 10:00:00 GMT", `{"message":{"content":"{\"class\":\"noise\"}"}}`)
	f.Fuzz(func(t *testing.T, retryAfter, date, body string) {
		if wait := busyWait(http.Header{"Retry-After": {retryAfter}, "Date": {date}}); wait < minBusyWait || wait > maxBusyWait {
			t.Errorf("the wait is %v", wait)
		}
		if labels := eventjson.FeedbackInAnswer([]byte(body)); len(labels) > 0 && !gjson.Get(body, "feedback").Exists() {
			t.Errorf("an answer without feedback gives %v", labels)
		}
		classes := []event.Class{"noise", "fyi", "actionable", "urgent"}
		if class, err := verdictIn(gjson.Parse(body)); (err == nil) != slices.Contains(classes, class) {
			t.Errorf("the verdict is %q, with the error %v", class, err)
		}
	})
}
