package redact_test

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
)

func TestABodyThatIsNotJSONLosesItsCredentials(t *testing.T) {
	wrap := func(body string) string { return `{"kind":"webhook","payload":{"raw":"` + body + `"},"path":"/ci"}` }
	for body, want := range map[string]string{
		`token=SECRET&text=hi&response_url=SECRET`:               `token=[redacted]&text=hi&response_url=[redacted]`,
		`payload=%7B%22token%22%3A%22SECRET%22%2C%22n%22%3A1%7D`: `payload=%7B%22n%22%3A1%7D`,
		`job: \"a\"\npassword: SECRET\n`:                         `job: \"a\"\npassword: [redacted]\n`,
		`100% \u0064one`:                                         `100% \u0064one`,
	} {
		if _, got := redact.Message("", []byte(wrap(body))); string(got) != wrap(want) {
			t.Errorf("got %s, want %s", got, wrap(want))
		}
	}
}
