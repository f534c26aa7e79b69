package normalize_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/normalize"
)

func TestUnwrapKeepsOfAFormOnlyTheCredentialThatAnswersIt(t *testing.T) {
	for _, form := range []string{
		`token=SECRET&text=hi&response_url=ANSWER`,
		`user%5Bpassword%5D=SECRET&response_url=ANSWER&text=hi`,
		`text=hi&payload=%7B%22token%22%3A%22SECRET%22%2C%22response_url%22%3A%22ANSWER%22%7D`,
	} {
		e, payload := wrapped(0, "u1", "x", "X", `{}`), `{"raw":"`+form+`"}`
		e.Source, e.Text, e.Raw = "webhook:t9", "webhook/POST//ci "+payload, []byte(`{"kind":"webhook","payload":`+payload+`}`)
		got := normalize.Unwrap(e, nil)
		if raw := string(got.Raw); strings.Contains(raw+got.Text, "SECRET") || !strings.Contains(raw, "ANSWER") ||
			strings.Contains(got.Text, "ANSWER") || !strings.Contains(got.Text, "text=hi") {
			t.Errorf("the text is %s, and raw is %s", got.Text, raw)
		}
		if diff := cmp.Diff(got, normalize.Unwrap(got, nil)); diff != "" {
			t.Errorf("a second call changed the event:\n%s", diff)
		}
	}
}
