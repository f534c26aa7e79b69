package ledger

import (
	"maps"
	"os"
	"regexp"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// Stats counts reasons apart from dispositions, so the console has a table that pairs them
// again. It leaves out the reasons for a drop.
func TestTheConsolePairsReasonsAsEndingsDo(t *testing.T) {
	const path = "../../../../cmd/tinyeventqueues/internal/webconsole/page/overview.js"
	script, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	table := regexp.MustCompile(`const dispositionOfReason = \{[^}]*\}`).Find(script)
	got := map[event.Reason]event.Disposition{}
	for _, pair := range regexp.MustCompile(`(\w+): "(\w+)"`).FindAllStringSubmatch(string(table), -1) {
		got[event.Reason(pair[1])] = event.Disposition(pair[2])
	}

	want := map[event.Reason]event.Disposition{}
	for _, e := range endings[lost+1:] {
		if other, ok := want[e.reason]; ok {
			t.Errorf("%s is a reason for both %s and %s, which the console cannot tell apart", e.reason, other, e.disposition)
		}
		want[e.reason] = e.disposition
	}
	maps.DeleteFunc(want, func(_ event.Reason, d event.Disposition) bool { return d == event.Dropped })
	if !maps.Equal(got, want) {
		t.Errorf("dispositionOfReason in %s is\n%v; want\n%v", path, got, want)
	}
}
