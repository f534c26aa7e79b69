package hub_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/hub"
)

// A fixture is a hub in a new folder, and the warnings that it has given.
type fixture struct {
	hub.Hub
	t        *testing.T
	warnings []string
	second   int
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t}
	f.Root = filepath.Join(t.TempDir(), "root")
	f.Warn = func(message string) { f.warnings = append(f.warnings, message) }
	return f
}

func (f *fixture) logPath() string { return filepath.Join(f.Root, "_event-log.jsonl") }

func (f *fixture) file(text string) string {
	f.t.Helper()
	path := filepath.Join(f.t.TempDir(), "events.jsonl")
	must(f.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// lines writes steps as a dispatcher would, a second apart. A step is an event,
// then its task and reason, or its run's status.
func (f *fixture) lines(steps ...string) string {
	var b strings.Builder
	for _, step := range steps {
		f.second++
		words := append(strings.SplitN(step, " ", 3), "", "")
		key := "task_id"
		if strings.HasPrefix(step, "run_") {
			key = "run_status"
		}
		fmt.Fprintf(&b, `{"ts": %d, "event": %q, %q: %q, "reason": %q}`+"\n", 1767225600+f.second, words[0], key, words[1], words[2])
	}
	return b.String()
}

func (f *fixture) dispatch(run string, steps ...string) {
	f.t.Helper()
	f.ingest(hub.Input{Source: "dispatcher", Path: f.file(f.lines(steps...)), RunID: run})
}

func (f *fixture) ingest(in hub.Input) hub.Ingested {
	f.t.Helper()
	n, err := f.Ingest(f.t.Context(), in)
	must(f.t, err)
	return n
}

// loggedIDs fails unless the log holds only whole events, each once.
func (f *fixture) loggedIDs() map[string]bool {
	f.t.Helper()
	text, err := os.ReadFile(f.logPath())
	must(f.t, err)
	ids := map[string]bool{}
	for line := range strings.Lines(string(text)) {
		var e struct {
			ID string `json:"event_id"`
		}
		if json.Unmarshal([]byte(line), &e) != nil || ids[e.ID] || !strings.HasSuffix(line, "\n") {
			f.t.Fatalf("a damaged or repeated line: %q", line)
		}
		ids[e.ID] = true
	}
	return ids
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestIngestCounts(t *testing.T) {
	f := newFixture(t)
	text := f.lines("run_start", "start a", "replan", "novel", "novel") + "secret words\n" + f.lines("done a")
	for _, round := range []struct {
		text string
		want hub.Ingested
	}{
		{text[:len(text)-9], hub.Ingested{New: 2, Skipped: 3, Bad: 1, Unfinished: true}},
		{text, hub.Ingested{New: 1, Duplicate: 2, Skipped: 3, Bad: 1}},
		{text, hub.Ingested{Duplicate: 3, Skipped: 3, Bad: 1}},
	} {
		f.warnings = nil
		path := f.file(round.text)
		if got := f.ingest(hub.Input{Source: " Dispatcher", Path: path, RunID: "r"}); got != round.want {
			t.Errorf("got %+v, want %+v", got, round.want)
		}
		want := []string{path + `: line 4: the kind "novel" is unknown, and is skipped`, path + ": line 6: expected a JSON object"}
		if !slices.Equal(f.warnings, want) {
			t.Errorf("warnings: %q", f.warnings)
		}
	}
	if n := len(f.loggedIDs()); n != 3 {
		t.Errorf("the log has %d events", n)
	}
}

func TestIngestFilters(t *testing.T) {
	f := newFixture(t)
	got := f.ingest(hub.Input{
		Source: "dispatcher", Path: f.file(f.lines("start a", "done a", "run_resume", "start b", "start a")), RunID: "r",
		Tasks: []string{"a"}, Since: "2026-01-01 01:00:02+01:00", Until: "1767225605",
	})
	if want := (hub.Ingested{New: 2, Filtered: 3}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestRefusalsCreateNothing(t *testing.T) {
	f := newFixture(t)
	path := f.file(f.lines("start a"))
	for _, in := range []hub.Input{
		{Source: "jira", Path: path, RunID: "r"},
		{Source: "dispatcher", RunID: "r"},
		{Source: "dispatcher", Path: path},
		{Source: "dispatcher", Path: path, RunID: "r\r"},
		{Source: "dispatcher", Path: path, RunID: "r", Since: "01/02/2026"},
		{Source: "dispatcher", Path: path, RunID: "r", Since: "2026-01-02", Until: "2026-01-01"},
	} {
		if _, err := f.Ingest(t.Context(), in); !errors.Is(err, hub.ErrInvalid) {
			t.Errorf("%+v: %v", in, err)
		}
	}
	if _, err := f.Ingest(t.Context(), hub.Input{Source: "agent", Path: path, RunID: "r"}); err == nil {
		t.Error("the wrong file was taken")
	}
	if _, _, err := f.Show(t.Context(), "r"); !errors.Is(err, hub.ErrUnknownRun) {
		t.Errorf("Show: %v", err)
	}
	if err := f.Notify(t.Context(), hub.Selection{Policy: "loud"}, nil); !errors.Is(err, hub.ErrInvalid) {
		t.Errorf("Notify: %v", err)
	}
	f.expect(hub.Selection{})
	if _, err := os.Stat(f.Root); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the root: %v", err)
	}
}

func TestVerdicts(t *testing.T) {
	for steps, want := range map[string]string{
		"run_start,start a,done a,run_end success":      "Run r completed (dispatcher: success): 1 task, 1 completed, 0 failed, 0 blocked. Nothing is blocked.",
		"run_start,done a":                              "Run r has not ended: 1 task, 1 completed, 0 failed, 0 blocked. Nothing is blocked.",
		"start a":                                       "Run r has not ended: 1 task, 0 completed, 0 failed, 0 blocked, 1 running. Nothing is blocked.",
		"fail a,run_end failed,run_resume":              "Run r has not ended: 1 task, 0 completed, 1 failed, 0 blocked. Nothing is blocked.",
		"start a,run_end failed":                        "Run r did not complete (dispatcher: failed): 1 task, 0 completed, 0 failed, 0 blocked, 1 running. Nothing is blocked.",
		"block a no key,block b,done c,run_end success": "Run r did not complete (dispatcher: success): 3 tasks, 1 completed, 0 failed, 2 blocked. Blocked: a (no key); b.",
		"block a,run_end failed,done a,run_end SUCCESS": "Run r completed (dispatcher: success): 1 task, 1 completed, 0 failed, 0 blocked. Nothing is blocked.",
		strings.Join(numbered(23, "block t%d"), ","):    "t19; and 3 more.",
	} {
		f := newFixture(t)
		f.dispatch("r", strings.Split(steps, ",")...)
		if run, _, err := f.Show(t.Context(), "r"); err != nil || !strings.HasSuffix(run.Verdict(), want) {
			t.Errorf("%s: %q, %v", steps, run.Verdict(), err)
		}
	}
}

func numbered(n int, format string) []string {
	steps := make([]string, n)
	for i := range steps {
		steps[i] = fmt.Sprintf(format, i)
	}
	return steps
}

func TestTimelineAndRuns(t *testing.T) {
	f := newFixture(t)
	f.dispatch("late", "start a", "done a")
	f.second = -9
	f.dispatch("early", "fail a")
	agent := `{"delegation_id":"a","ts":1767225602,"ok":false}{"delegation_id":"b","ts":1767225601.5,"ok":true}`
	f.ingest(hub.Input{Source: "agent", Path: f.file(agent), RunID: "late"})

	run, events, err := f.Show(t.Context(), "late")
	must(t, err)
	var got []string
	for _, e := range events {
		got = append(got, e.Source+" "+e.Type)
	}
	if want := []string{"dispatcher started", "agent completed", "dispatcher completed", "agent failed"}; !slices.Equal(got, want) {
		t.Errorf("the timeline is %q", got)
	}
	if want := (hub.Counts{Events: 4, Tasks: 3, Completed: 2, Failed: 1}); run.Counts != want {
		t.Errorf("got %+v, want %+v", run.Counts, want)
	}
	first, _ := json.Marshal(events[0])
	if log, _ := os.ReadFile(f.logPath()); !strings.HasPrefix(string(log), string(first)+"\n") {
		t.Errorf("%s is not the log's first line", first)
	}
	if runs, err := f.Runs(t.Context()); err != nil || len(runs) != 2 || runs[0].ID != "early" || runs[1].Counts != run.Counts {
		t.Errorf("Runs: %+v, %v", runs, err)
	}
}

func TestWarnsOfOtherLogsAndDamage(t *testing.T) {
	f := newFixture(t)
	nested := filepath.Join(f.Root, "queen", "_event-log.jsonl")
	must(t, errors.Join(os.MkdirAll(filepath.Dir(nested), 0o700), os.WriteFile(nested, nil, 0o600), os.WriteFile(f.logPath(), []byte("?\n{"), 0o600)))
	_, err := f.Runs(t.Context())
	want := []string{nested + " is not read; the log is " + f.logPath(), f.logPath() + ": line 1 is not an event, and is passed over"}
	if err != nil || !slices.Equal(f.warnings, want) {
		t.Errorf("got %q, %v", f.warnings, err)
	}
}
