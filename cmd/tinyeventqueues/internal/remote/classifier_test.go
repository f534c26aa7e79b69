package remote

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestClassifier(t *testing.T) {
	choice := func(reason, content string) string {
		return fmt.Sprintf(`{"choices": [{"finish_reason": %q, "message": {"content": %q}}]}`, reason, content)
	}
	for _, c := range []struct {
		code       int
		body, want string
	}{
		{200, choice("stop", `{"class":"urgent"}`), "urgent"},
		{200, choice("stop", "Not {\"class\": \"noise\"}, but\n```json\n{\"class\": \"fyi\"}\n```"), "fyi"},
		{200, choice("length", `{"class":"urgent"}`), "the classifier's answer was cut short: length"},
		{200, choice("stop", `{"class":"private"}`), "the classifier's answer names no class"},
		{200, `{"choices": [{"message": {"content": null}}]}`, "the classifier's answer names no class"},
		{401, "private", "the classifier answered 401 Unauthorized"},
	} {
		url := serving(t, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			request := gjson.ParseBytes(body)
			text := gjson.Get(request.Get("messages.1.content").Str, "text").Str
			if r.Header.Get("Authorization") != "Bearer key" || request.Get("model").Str != "small" ||
				request.Get("response_format.type").Str != "json_schema" || len(text) != maxQuestionBytes-1 {
				t.Errorf("the request is %v with %.900s", r.Header, body)
			}
			w.WriteHeader(c.code)
			fmt.Fprint(w, c.body)
		})
		var told string
		classifier, err := NewClassifier(ClassifierOptions{URL: url, Model: "small", Key: "key", Failed: func(why string) { told = why }})
		if err != nil {
			t.Fatal(err)
		}
		class, err := classifier.Classify(t.Context(), event.Event{Text: "x" + strings.Repeat("é", maxQuestionBytes)}, 40)
		if string(class)+told != c.want || (err == nil) != (told == "") {
			t.Errorf("%d %s gives %q, %v; want %s", c.code, c.body, class, err, c.want)
		}
	}
}

func TestClassifierURLMayBeABase(t *testing.T) {
	for _, path := range []string{"", "/", "/v1", "/v1/", "/v1/chat/completions"} {
		classifier, err := NewClassifier(ClassifierOptions{URL: "http://localhost" + path})
		if err != nil || classifier.endpoint.url.Path != "/v1/chat/completions" {
			t.Errorf("%q gives %+v, %v", path, classifier, err)
		}
	}
}
