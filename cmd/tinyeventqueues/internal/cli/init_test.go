package cli

import (
	"os"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func TestInitWritesValidFilesAndKeepsTheOwners(t *testing.T) {
	inScratch(t)
	teq(t, "", "init new/settings").want(0, "Wrote new/settings/attention.json", "Wrote new/settings/schemas/attention.schema.json")
	teq(t, "", "check new/settings/attention.json new/settings/pipeline.json new/settings/queues.json").want(0, "valid")

	const mine = `{"version": 1, "time_zone": "Asia/Tokyo"}`
	writeFile(t, "new/settings/attention.json", mine)
	teq(t, "", "init new/settings").want(0, "Kept new/settings/attention.json")
	if kept, err := os.ReadFile("new/settings/attention.json"); err != nil || string(kept) != mine {
		t.Errorf("the owner's file is now %q: %v", kept, err)
	}
	teq(t, "", "init new/settings/attention.json").want(1, "not a directory")
}

func TestReplayCountsEachRulesHitsAndCheckWarnsOfOneThatHasNone(t *testing.T) {
	inScratch(t)
	writeFile(t, "attention.json", `{"version": 1, "rules": [
		{"name": "lunch", "when": {"text": "*lunch*"}, "then": "drop"},
		{"name": "late lunch", "when": {"text": "late lunch*"}, "then": "digest"}]}`)
	writeFile(t, "events.jsonl", line("1", event.KindMention, "lunch?")+line("2", event.KindMention, "late lunch?")+line("3", event.KindMention, "hi"))
	teq(t, "", "replay events.jsonl --attention attention.json").want(0, "RULE HITS lunch 2 late lunch 0", "rule:lunch 2")
	teq(t, "", "check attention.json").want(0, "rules[1]: can never match, because rules[0] matches first")
}
