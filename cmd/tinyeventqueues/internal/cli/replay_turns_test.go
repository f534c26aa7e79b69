package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestReplayWritesItsTurns(t *testing.T) {
	inScratch(t)
	input := mixed()
	printed := teq(t, input, "replay - --turns -").want(0)
	turns := decode[event.Turn](printed)
	if len(turns) != 1 || turns[0].Events[0].Text != hostile || len(turns[0].Context) != 1 || turns[0].Attempt != 1 {
		t.Errorf("got %+v", turns)
	}
	// The second run replaces the file of the first.
	for range 2 {
		teq(t, input, "replay - --turns turns.jsonl").want(0, "4 events became 1 turn.")
		if written, err := os.ReadFile("turns.jsonl"); err != nil || string(written) != printed.stdout {
			t.Errorf("wrote %s (%v), want %s", written, err, printed.stdout)
		}
	}
}

func TestAReplaysTurnsHaveNoCredentials(t *testing.T) {
	inScratch(t)
	input := strings.Replace(line("1", event.KindMention, "hi"), "{", `{"raw":{"response_url":"https://hooks.example/1","n":7},`, 1)
	teq(t, input, "replay - --turns -").want(0, `"raw":{"n":7}`)
}

func TestTurnsReplaceOnlyTurns(t *testing.T) {
	inScratch(t)
	writeFile(t, "traffic.jsonl", mixed())
	for arguments, want := range map[string]string{
		"--turns traffic.jsonl":      "would overwrite traffic.jsonl",
		"--turns - --json":           "both write to standard output",
		"--turns out --html ./out":   "both name out",
		"--turns out --against next": "cannot go with --against",
	} {
		teq(t, "", "replay traffic.jsonl "+arguments).want(2, want)
	}
	teq(t, "", "replay traffic.jsonl --turns missing/turns.jsonl").want(1, "missing")
	teq(t, "", "replay traffic.jsonl").want(0, "4 events")
}
