package errortext

import (
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestAnErrorKeepsOnlyItsOwnWords(t *testing.T) {
	turn := &event.Turn{
		Events:  []event.Event{{Text: "My password is Hunter2", Raw: []byte(`{"card":4242}`), Media: []event.Media{{URI: "scan.png"}}}},
		Context: []event.Event{{Text: "本番で障害"}},
	}
	for message, want := range map[string]string{
		"":                                    "",
		"dial tcp: connection refused":        "dial tcp: connection refused",
		"cannot parse: PASSWORD, hunter2!":    "cannot parse: …!",
		"cut short at Hunt":                   "cut short at …",
		"declined 4242 in scan.png":           "declined … in …",
		"bad input 障害発生":                      "bad input …",
		`Post "http://h/?key=s3": EOF`:        "Post …: EOF",
		`status 500: {"other": "user's"}`:     "status 500: …",
		"no mailbox for ana@firm.example now": "no mailbox for … now",
		"panic\x1b[0m\nsecond line":           "panic [0m",
		strings.Repeat("ab ", 100):            strings.Repeat("ab ", 66) + "ab",
	} {
		if got := ForLog(message, turn); got != want {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}

func TestAStockPhraseStaysWhateverTheEventsSay(t *testing.T) {
	turn := &event.Turn{Events: []event.Event{{Text: "@agent the 429 requests for a connection are too many"}}}
	for message, want := range map[string]string{
		"429 Too Many Requests":                        "429 Too Many Requests",
		"the agent did not answer: connection refused": "the agent did not answer: connection refused",
		"cannot read: many requests":                   "cannot read: …",
	} {
		if got := ForLog(message, turn); got != want {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}
