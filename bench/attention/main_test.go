package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// The labels disagree with the rules on purpose, so that each figure has a hit and a miss.
func TestFigures(t *testing.T) {
	folder := folderOf(t, map[string]string{
		"shop" + alertSuffix: "\ufeffContent,EventId\r\n" +
			"disk 91% full,E1\r\n" +
			"disk 93% full,E1\r\n" + // recognised
			"\"queue sales, stuck\",E2\r\n" +
			"\"queue mail, stuck\",E2\r\n" + // missed
			"disk 95% full,E3\r\n", // muted
		"day" + logSuffix: strings.Repeat("=== someone joins\n", firstLabelled) +
			"[12:58] <ada> bo: is the printer on?\n" + // a mention of bo
			"[12:59] <bo> ada: it is\n" + // a reply that mentions ada
			"[01:00] <ada> thanks\n" + // a follow-up to bo
			"[01:30] <bo> you are welcome\n" + // a reply that comes too late
			"[01:31] <ada> bo: this has no label\n",
		"day" + linksSuffix: "1000 1000 -\n1000 1001 -\n1002 1001 -\n1002 1003 -\n",
	})
	var out strings.Builder
	if err := run(t.Context(), &out, folder, folder, ""); err != nil {
		t.Fatal(err)
	}
	const want = `system  repeats recognised  firsts muted
shop    50.0% (1 of 2)      33.3% (1 of 3)
all     50.0% (1 of 2)      33.3% (1 of 3)

log  replies heard   by mentions alone  events per mention
day  66.7% (2 of 3)  33.3% (1 of 3)     1.50 (3 for 2)
all  66.7% (2 of 3)  33.3% (1 of 3)     1.50 (3 for 2)
`
	if out.String() != want {
		t.Errorf("got\n%s\nwant\n%s", &out, want)
	}
}

func TestBadDataNamesTheCause(t *testing.T) {
	const alerts, log, links = "a" + alertSuffix, "a" + logSuffix, "a" + linksSuffix
	const good = "Content,EventId\nx,E1\n"
	for want, files := range map[string]map[string]string{
		"holds no *_structured.csv": {},
		"no log lines":              {alerts: ""},
		"not UTF-8":                 {alerts: "\xff\xfeC\x00"},
		"Content and EventId":       {alerts: "Content;EventId\nx;E1\n"},
		"row 2 has no template id":  {alerts: "Content,EventId\nx,\n"},
		links:                       {alerts: good, log: ""},
		"annotations are empty":     {alerts: good, log: "", links: "\n"},
		"line 2 of the annotations": {alerts: good, log: "", links: "1 2\nx\n"},
		"no labelled message":       {alerts: good, log: "hello", links: "1000 1000\n"},
	} {
		folder := folderOf(t, files)
		if err := run(t.Context(), new(strings.Builder), folder, folder, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
