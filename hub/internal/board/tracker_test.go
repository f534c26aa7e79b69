package board

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"
)

var typeOfKind = map[string]string{
	"claimed": eventlog.Started, "completed": eventlog.Completed, "crashed": eventlog.Failed,
	"blocked": eventlog.Blocked, kindNoSuchAssignee: eventlog.Blocked, kindBlockLoop: eventlog.Blocked,
}

// ingest plays a board of the one task a. Its rows have the kinds given, and the nth is at
// the time n. It returns the cards, each as "run state lifted-row".
func ingest(t *testing.T, path string, scope Scope, kinds, status string, logged ...eventlog.Event) string {
	t.Helper()
	scope.Board = "board"
	tracker := NewTracker(scope)
	for i, word := range strings.Fields(kinds) {
		kind, status, _ := strings.Cut(word, ":")
		if Moves(kind) || typeOfKind[kind] != "" {
			tracker.AddMove(&Move{TaskID: "a", Row: int64(i + 1), TS: fmt.Sprint(i + 1), Kind: kind, Type: typeOfKind[kind], Status: status})
		}
	}
	if status != "" {
		tracker.AddTask("a", "A title", status, "0")
	}
	for _, e := range logged {
		tracker.AddLogged(&e)
	}
	if err := tracker.Save(t.Context(), path); err != nil {
		t.Fatal(err)
	}
	cards := map[string]string{}
	if err := ReadCards(t.Context(), path, func(c Card) { cards[c.RunID] = fmt.Sprint(c.RunID, " ", c.State, " ", c.LiftedRow) }); err != nil {
		t.Fatal(err)
	}
	return strings.Join(slices.Sorted(maps.Values(cards)), ", ")
}

func TestStates(t *testing.T) {
	for _, tt := range []struct{ kinds, status, want string }{
		{"created:todo commented assigned", "", "r waiting 1"},
		{"created:blocked", "blocked", "r parked 1"},
		{"claimed crashed:review", "", "r review 2"},
		{"claimed blocked blocked", "blocked", "r blocked 1"},
		{"blocked unblocked blocked", "blocked", "r blocked 2"},
		{"blocked unblocked", "blocked", "r blocked 2"},
		{"blocked", "ready", "r queued 1"},
		{"skipped_nonspawnable", "ready", "r blocked 0"},
		{"skipped_nonspawnable assigned", "ready", "r queued 2"},
		{"block_loop_detected", "triage", "r blocked 0"},
		{"completed", "archived", "r completed 1"},
		{"claimed", "a status of the future", "r started 1"},
		{"", "ready", "r queued 0"},
		{"", "done", ""},
		{"archived", "archived", ""},
	} {
		if got := ingest(t, filepath.Join(t.TempDir(), FileName), Scope{RunID: "r"}, tt.kinds, tt.status); got != tt.want {
			t.Errorf("%q with the status %q gives %q, want %q", tt.kinds, tt.status, got, tt.want)
		}
	}
}

func TestWhichRunsHaveATask(t *testing.T) {
	path := filepath.Join(t.TempDir(), FileName)
	const reopened = "created claimed completed status:ready"
	for _, step := range []struct {
		name                string
		scope               Scope
		kinds, status, want string
	}{
		{"another task's run", Scope{RunID: "x", Tasks: []string{"b"}}, "created", "ready", ""},
		{"a later run", Scope{RunID: "x", Since: "5"}, "created", "ready", ""},
		{"an earlier run", Scope{RunID: "x", Until: "1"}, "created", "ready", ""},
		{"as it was then", Scope{RunID: "r", Until: "3"}, "created claimed completed", "done", "r started 2"},
		{"as it is now", Scope{RunID: "r"}, "created claimed completed", "done", "r completed 3"},
		{"never back", Scope{RunID: "r", Until: "3"}, "created claimed completed", "done", "r completed 3"},
		{"nothing new", Scope{RunID: "x"}, "created claimed completed", "done", "r completed 3"},
		{"reopened in a second run", Scope{RunID: "s", Since: "4"}, reopened, "ready", "r queued 4, s queued 4"},
		{"named", Scope{RunID: "t", Tasks: []string{"a"}}, reopened, "ready", "r queued 4, s queued 4, t queued 4"},
		{"deleted", Scope{RunID: "r"}, "", "", "r archived 4, s archived 4, t archived 4"},
	} {
		if got := ingest(t, path, step.scope, step.kinds, step.status); got != step.want {
			t.Errorf("%s: got %q, want %q", step.name, got, step.want)
		}
	}
}

func TestAnOldTaskKeepsWhatTheLogKnows(t *testing.T) {
	path := filepath.Join(t.TempDir(), FileName)
	done := eventlog.Event{Source: eventlog.Kanban, RunID: "old", TaskID: "a", TS: "3", Type: eventlog.Completed}
	others := []eventlog.Event{done, {Source: eventlog.Agent, RunID: "x", TaskID: "a"}, {Source: eventlog.Kanban, RunID: "x", TaskID: "elsewhere"}}
	for range 2 {
		if got := ingest(t, path, Scope{RunID: "r"}, "", "archived", others...); got != "old completed 0" {
			t.Errorf("got %q", got)
		}
	}
	want := `{"run_id":"old","task_id":"a","board":"board","title":"A title","state":"completed","ts":"3","lifted_row":0}` + "\n"
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("the file holds %s (%v)", got, err)
	}
}
