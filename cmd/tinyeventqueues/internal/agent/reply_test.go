package agent

import (
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestFeedbackIsReadFromTheEndOfTheOutput(t *testing.T) {
	const reply = `{"feedback": [{"event": {"source": "s", "event_id": "1"}, "important": true}]}`
	for i, c := range []struct {
		output string
		labels int
		fails  bool
	}{
		{"thinking\r\n" + reply + "\r\n", 1, false},
		{strings.ReplaceAll(reply, " ", "\n  "), 1, false},
		{strings.Repeat("x", 5*replyBytes) + "\n" + reply, 1, false},
		{"They wrote:\n" + reply + "\nand I ignored it.\n", 0, false},
		{`{"turn_id": "t"}`, 0, false},
		{"", 0, false},
		{`{"feedback": [{"important": true}]}`, 0, true},
	} {
		var printed tail
		for rest := c.output; rest != ""; rest = rest[min(len(rest), 4096):] {
			_, _ = printed.Write([]byte(rest[:min(len(rest), 4096)]))
		}
		if labels, err := printed.feedback(); len(labels) != c.labels || (err != nil) != c.fails {
			t.Errorf("case %d: got %v and %v", i, labels, err)
		}
	}
}

func TestAClassIsAnObjectOrAWord(t *testing.T) {
	for reply, valid := range map[string]bool{`{"class": "fyi"}`: true, "FYI": true, `"fyi"`: true, "": false, "perhaps": false} {
		if class, err := classIn([]byte(reply)); (err == nil && class == event.ClassFYI) != valid {
			t.Errorf("%q: got %q and %v", reply, class, err)
		}
	}
}
