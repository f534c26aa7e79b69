package source

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestTheManualHasTheMapping(t *testing.T) {
	table := "| Source | Kind | Type | Severity |\n|---|---|---|---|\n"
	for _, source := range []string{"dispatcher", "kanban", "agent"} {
		for _, r := range mapping[source] {
			kinds := "`" + strings.Join(r.kinds, "`, `") + "`"
			if r.when != "" {
				kinds += " with `" + r.when + "`"
			}
			table += fmt.Sprintf("| %s | %s | %s | %s |\n", source, kinds, cmp.Or(r.eventType, "skipped"), cmp.Or(r.severity, "-"))
		}
	}
	manual, err := os.ReadFile("../../../docs/hub.md")
	if err != nil {
		t.Fatal(err)
	}
	if strings.Count(strings.ReplaceAll(string(manual), "\r\n", "\n"), "\n\n"+table+"\n") != 1 {
		t.Errorf("docs/hub.md must hold this table once:\n%s", table)
	}
}
