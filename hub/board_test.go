package hub_test

import (
	"database/sql"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/hub"
)

// A testBoard is a kanban board that a test changes as Hermes would.
type testBoard struct {
	*fixture
	path string
	db   *sql.DB
}

const boardSchema = `CREATE TABLE tasks (id TEXT PRIMARY KEY, title TEXT, status TEXT, created_at INTEGER);
	CREATE TABLE task_events (id INTEGER PRIMARY KEY AUTOINCREMENT, task_id TEXT, run_id INTEGER, kind TEXT, payload TEXT, created_at INTEGER);`

func (f *fixture) newBoard(statements string) *testBoard {
	b := &testBoard{fixture: f, path: filepath.Join(f.t.TempDir(), "kanban.db")}
	var err error
	b.db, err = sql.Open("sqlite", b.path+"?_pragma=synchronous(off)")
	must(f.t, err)
	f.t.Cleanup(func() { b.db.Close() })
	b.exec(statements)
	return b
}

func (b *testBoard) exec(statement string, args ...any) {
	b.t.Helper()
	_, err := b.db.Exec(statement, args...)
	must(b.t, err)
}

// move adds rows, all in one second. Each step is a task, the row's kind, the task's
// status afterwards and an optional payload.
func (b *testBoard) move(steps ...string) {
	b.t.Helper()
	b.second++
	for _, step := range steps {
		words := append(strings.SplitN(step, " ", 4), "null")
		b.exec(`INSERT INTO task_events (task_id, kind, payload, created_at) VALUES (?, ?, ?, ?)`, words[0], words[1], words[3], 1767225600+b.second)
		b.exec(`REPLACE INTO tasks VALUES (?, ?, ?, 1767225600)`, words[0], "Job "+strings.ToUpper(words[0]), words[2])
	}
}

func (b *testBoard) ingestAs(in hub.Input) {
	b.t.Helper()
	in.Source, in.Path = "kanban", b.path
	b.ingest(in)
}

// play moves the board, and ingests it as the run r.
func (b *testBoard) play(steps ...string) {
	b.t.Helper()
	b.move(steps...)
	b.ingestAs(hub.Input{RunID: "r"})
}

func (f *fixture) wantVerdict(runID string, parts ...string) {
	f.t.Helper()
	run, _, err := f.Show(f.t.Context(), runID)
	must(f.t, err)
	for _, part := range parts {
		if !strings.Contains(run.Verdict(), part) {
			f.t.Errorf("%q lacks %q", run.Verdict(), part)
		}
	}
}

const (
	blockA  = `a blocked blocked {"reason": "no key"}`
	parkedA = `a blocked blocked {"reason": "later", "status": "blocked", "actor": "user"}`
)

func TestAVerdictIsTheBoards(t *testing.T) {
	for _, tt := range []struct{ steps, state, ending string }{
		{"a created ready", "has not ended", `1 queued. Nothing is blocked. Queued: a "Job A".`},
		{`a completed done;a status ready {"status": "ready"}`, "has not ended", "1 queued"},
		{"a claimed running;a dependency_wait todo", "has not ended", `1 waiting. Nothing is blocked. Waiting: a "Job A".`},
		{"a claimed running;a review_requested review", "has not ended", `1 in review. Nothing is blocked. In review: a "Job A".`},
		{"a claimed running;a crashed ready", "has not ended", "0 failed, 0 blocked, 1 queued"},
		{blockA + ";a unblocked ready", "has not ended", "0 blocked, 1 queued"},
		{parkedA, "did not complete", `0 blocked, 1 parked. Nothing is blocked. Parked: a "Job A".`},
		{blockA + ";b dependency_wait todo", "did not complete", `Blocked: a "Job A" (no key). Waiting: b "Job B".`},
		{blockA + ";a archived archived", "completed", "1 completed, 0 failed, 0 blocked, 1 archived."},
		{"a completed done;a archived archived", "completed", "2 tasks, 2 completed"},
	} {
		for _, hasStatuses := range []bool{true, false} {
			b := newFixture(t).newBoard(boardSchema)
			b.move(strings.Split("z completed done;"+tt.steps, ";")...)
			if !hasStatuses {
				b.exec("UPDATE tasks SET status = NULL")
			}
			b.ingestAs(hub.Input{RunID: "r"})
			b.wantVerdict("r", "Run r "+tt.state+":", tt.ending)
		}
	}
}

func TestTheStatusOutranksTheRows(t *testing.T) {
	b := newFixture(t).newBoard(boardSchema)
	b.play("a completed done", "b claimed running")
	b.exec("UPDATE tasks SET status = 'review' WHERE id = 'a'; DELETE FROM tasks WHERE id = 'b'; DELETE FROM task_events WHERE task_id = 'b'")
	b.play()
	b.wantVerdict("r", "2 tasks, 0 completed, 0 failed, 0 blocked, 1 in review, 1 archived")
}

func TestARunOfOnlyQueuedTasksIsKnown(t *testing.T) {
	b := newFixture(t).newBoard(boardSchema)
	b.play("a created ready")
	if runs, err := b.Runs(t.Context()); err != nil || len(runs) != 1 || runs[0].State != "running" || runs[0].Unfinished[0].Title != "Job A" {
		t.Errorf("got %+v, %v", runs, err)
	}
	b.expect(hub.Selection{}, "1 queued.")
	b.ingestAs(hub.Input{RunID: "other"})
	if _, _, err := b.Show(t.Context(), "other"); !errors.Is(err, hub.ErrUnknownRun) {
		t.Errorf("a second run took the task: %v", err)
	}
}

func TestABlockThatIsOverRaisesNoAlarm(t *testing.T) {
	for end, state := range map[string]string{"a unblocked ready": "queued", "a archived archived": "archived", "a completed done": "completed"} {
		b := newFixture(t).newBoard(boardSchema)
		b.play(blockA, end)
		b.expect(hub.Selection{}, ".")
		b.expect(hub.Selection{Policy: "quiet"})
		for range 2 {
			must(t, b.Notify(t.Context(), hub.Selection{Policy: "burst", All: true}, func(n hub.Notice) error {
				if n.Kind != "event" || !strings.HasPrefix(n.Text, "INFO") || n.Event.Type == "blocked" && !strings.HasSuffix(n.Text, "it is now "+state+")") {
					t.Errorf("after %s, burst tells the %s %q", end, n.Kind, n.Text)
				}
				return nil
			}))
		}
	}
}

func TestTheEndOfAToldBlockIsTold(t *testing.T) {
	const alarm, resolved = `task a "Job A" blocked: no key`, `the block on task a "Job A" is resolved; it is now `
	for policy, summary := range map[string][]string{"default": {"."}, "quiet": nil, "burst": nil} {
		b, s := newFixture(t).newBoard(boardSchema), hub.Selection{Policy: policy}
		b.play(blockA)
		b.expect(s, append([]string{alarm}, summary...)...)
		b.play("a unblocked ready")
		b.expect(s, append([]string{resolved + "queued"}, summary...)...)
		b.play()
		b.expect(s)

		// The same reason again is news, even if nobody saw the task unblocked in between.
		b.play(blockA)
		b.expect(s, append([]string{alarm}, summary...)...)
		b.play("a unblocked ready", blockA)
		b.expect(s, resolved+"blocked again", alarm)
		b.play("a archived archived")
		b.expect(s, append([]string{resolved + "archived"}, summary...)...)
	}
}

func TestAParkedCardRaisesNoAlarm(t *testing.T) {
	b := newFixture(t).newBoard(boardSchema)
	b.play(`a created blocked {"status": "blocked"}`, parkedA)
	b.expect(hub.Selection{}, "1 parked.")
	b.expect(hub.Selection{Policy: "quiet"})
	if _, events, err := b.Show(t.Context(), "r"); err != nil || events[0].Type != "parked" || events[0].Severity != "info" || events[0].Title != "Job A" {
		t.Errorf("got %+v, %v", events, err)
	}
}
