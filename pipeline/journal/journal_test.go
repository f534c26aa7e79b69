package journal_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/journal"
)

const goodLine = `{"journal":1,"at_ms":5,"event":{"event_id":"1","source":"s","conversation_key":"c","sender":{"id":"u"},"kind":"message","received_at_ms":5}}` + "\n"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAFolderIsReadInOrderOfArrivalWithEachEventsLatestEnding(t *testing.T) {
	arrival := func(id, atMS string) string {
		return strings.NewReplacer(`"at_ms":5`, `"at_ms":`+atMS, `"event_id":"1"`, `"event_id":"`+id+`"`).Replace(goodLine)
	}
	ending := func(id, disposition, atMS string) string {
		return `{"journal":1,"explanation":{"outcome":{"event":{"source":"s","event_id":"` + id + `"},"disposition":"` + disposition + `","at_ms":` + atMS + "}}}\n"
	}
	dir := t.TempDir()
	for name, text := range map[string]string{
		"journal-20270101T000000Z-AAAAAAAA-000001.jsonl": arrival("1", "10") + arrival("3", "30") + ending("1", "dead", "40") + ending("3", "dead", "40"),
		"journal-20270101T000000Z-BBBBBBBB-000001.jsonl": arrival("2", "20") + ending("1", "delivered", "50") + ending("1", "duplicate", "60") + `{"journal":1,"dropped":7}`,
		"notes.jsonl": "not the journal's",
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}

	endings := journal.Endings{}
	traffic, gaps, err := journal.Traffic(dir, endings)
	must(t, err)
	var got []string
	for e, err := range traffic {
		must(t, err)
		got = append(got, e.ID+" "+string(endings[e.Ref()].Disposition))
	}
	if diff := cmp.Diff([]string{"1 delivered", "2 ", "3 dead"}, got); diff != "" || gaps != (journal.Gaps{Dropped: 7}) {
		t.Errorf("gaps %+v\n%s", gaps, diff)
	}
	for id, want := range map[string]event.Disposition{"1": event.Delivered, "2": event.Accepted} {
		if x, _, err := journal.Explain(dir, event.Ref{Source: "s", ID: id}); err != nil || x.Outcome.Disposition != want {
			t.Errorf("event %s: %+v, %v; want %s", id, x.Outcome, err, want)
		}
	}
}

func TestReadingDamage(t *testing.T) {
	for _, tt := range []struct {
		text            string
		events, damaged int
		err             string
	}{
		{text: goodLine + `{"journal":1,}` + "\n", events: 1, damaged: 1},
		{text: goodLine[:40] + "\n" + goodLine + `{"journal":1,"event":{}}`, events: 1, damaged: 2},
		{text: `{"journal":2,"event":7,"at_ms":""}`, err: ":1: a newer release"},
		{text: `{"event_id":"1"}`, err: "not a line of a journal"},
	} {
		path := filepath.Join(t.TempDir(), "f")
		must(t, os.WriteFile(path, []byte(tt.text), 0o600))
		events, gaps, err := allTraffic(path)
		if len(events) != tt.events || gaps.Damaged != tt.damaged || (err == nil) != (tt.err == "") || err != nil && !strings.Contains(err.Error(), tt.err) {
			t.Errorf("%q: %d events, gaps %+v, %v", tt.text, len(events), gaps, err)
		}
	}
	for _, path := range []string{t.TempDir(), filepath.Join(t.TempDir(), "missing")} {
		if _, _, err := allTraffic(path); err == nil {
			t.Errorf("read a journal at %s", path)
		}
	}
}

func TestALastLineThatIsTornAnywhereIsNoDamage(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	for end := range len(goodLine) - 1 {
		must(t, os.WriteFile(path, []byte(goodLine+goodLine[:end]), 0o600))
		if events, gaps, err := allTraffic(path); len(events) != 1 || gaps.Damaged != 0 || err != nil {
			t.Errorf("cut at %d: %d events, gaps %+v, %v", end, len(events), gaps, err)
		}
	}
}

func allTraffic(path string) (events []event.Event, gaps journal.Gaps, err error) {
	traffic, gaps, err := journal.Traffic(path, nil)
	if err != nil {
		return nil, gaps, err
	}
	for e, err := range traffic {
		if err != nil {
			return nil, gaps, err
		}
		events = append(events, e)
	}
	return events, gaps, nil
}
