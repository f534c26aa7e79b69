package normalize_test

import (
	"fmt"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/normalize"
)

func TestParseRequestFillsInFromTheDefaults(t *testing.T) {
	defaults := normalize.Request{Source: "flag", NowMS: 7, Agent: normalize.Agent{ID: "a", Name: "n"}}
	for argument, want := range map[string]string{
		`{"format":"json","body":"{ }"}`:                                      "flag { } map[] {a n []} 7",
		`{"format":"json","body":{"k": 1,"k":2},"received_at_ms":"1e3"}`:      `flag {"k": 1,"k":2} map[] {a n []} 1000`,
		`{"format":"json","body":[],"source":"s","headers":{"h":"v"}}`:        "s [] map[h:v] {a n []} 7",
		`{"format":"json","body":[],"agent":{"id":"b","groups":["g"]},"x":1}`: "flag [] map[] {b n [g]} 7",
		`{"format":"json","body":null}`:                                       "body: is required",
		`{"format":"json","body":[],"source":""}`:                             "source: is required",
		`{"format":"json","format":"slack","body":[]}`:                        "format: is repeated",
		`{"format":"json","body":[],"received_at_ms":1.5}`:                    "received_at_ms: must be a whole number of milliseconds since 1970",
	} {
		r, err := normalize.ParseRequest([]byte(argument), defaults)
		got := fmt.Sprintf("%s %s %v %v %d", r.Source, r.Body, r.Headers, r.Agent, r.NowMS)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", argument, got, want)
		}
	}
}
