package source

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

const schema = `CREATE TABLE task_events (id INTEGER PRIMARY KEY AUTOINCREMENT, task_id TEXT, run_id INTEGER,
	kind TEXT, payload TEXT, created_at INTEGER);`

// openBoard opens a database as its owner would, and runs statements on it.
func openBoard(t *testing.T, path, statements string) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite", boardURL(path, "_pragma=busy_timeout(30000)&_pragma=synchronous(off)"))
	if err != nil {
		t.Fatal(err)
	}
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { db.Close() })
	if _, err := db.Exec(statements); err != nil {
		t.Fatal(err)
	}
	return db
}

func TestBoardSchemas(t *testing.T) {
	for _, tt := range []struct{ name, sql, story, payload string }{
		{"current", schema + `INSERT INTO task_events VALUES
			(2, 'a', 1, 'claimed', NULL, 9), (3, 'a', 1, 'heartbeat', NULL, 9), (4, 'a', 1, 'novel', NULL, 9),
			(5, 'a', 1, 'reclaimed', '{"manual": true}', 9), (6, 'a', 1, 'reclaimed', '{"manual": true', 9),
			(7, NULL, 1, 'claimed', NULL, 9), (8, 'a', 1, NULL, NULL, 9), (9, 'a', 1, 'claimed', NULL, 'soon'),
			(10, 'a', 3, 'gave_up', '{"error": "x"}', 1767225600.5)`,
			"2:started/info 3:skip 4:unknown 5:failed/info 6:failed/warning 7:bad 8:bad 9:bad 10:blocked/critical",
			`"2026-01-01T00:00:00.500000+00:00","type":"blocked","severity":"critical","payload":{"kind":"gave_up","row_id":10,"attempt":3,"data":{"error":"x"}}}`},
		{"old", `CREATE TABLE task_events (id TEXT PRIMARY KEY, task_id, kind, payload, created_at DATETIME);
			INSERT INTO task_events VALUES ('z', 'a', 'completed', NULL, 9), (NULL, 'a', 'blocked', 'ask Ed', '2026-01-01 00:00:00')`,
			"1:completed/info 2:blocked/critical", `{"kind":"blocked","row_id":2,"attempt":null,"data":"ask Ed"}}`},
		{"bare", `CREATE TABLE task_events (Task_ID, KIND, created_at); INSERT INTO task_events VALUES ('a', 'claimed', 9)`,
			"1:started/info", `{"kind":"claimed","row_id":1,"attempt":null,"data":null}}`},
	} {
		path := filepath.Join(t.TempDir(), "kanban.db")
		openBoard(t, path, tt.sql).Close()
		story, events, err := read(t, "kanban", path)
		if err != nil || story != tt.story || !strings.HasSuffix(events[len(events)-1], tt.payload) {
			t.Errorf("%s: %s, %v: %v", tt.name, story, err, events)
		}
	}

	path := filepath.Join(t.TempDir(), "other.db")
	openBoard(t, path, `CREATE TABLE task_events (task_id, created_at)`).Close()
	if _, _, err := read(t, "kanban", path); err == nil || !strings.Contains(err.Error(), "no kind column") {
		t.Errorf("another program's table: %v", err)
	}
}

func TestTasksAndTheirMoves(t *testing.T) {
	path := filepath.Join(t.TempDir(), "kanban.db")
	db := openBoard(t, path, schema+`INSERT INTO task_events VALUES
		(1, 'a', 1, 'blocked', '{"status": "Blocked"}', 9), (2, 'a', 1, 'commented', NULL, 9), (3, 'a', 1, 'unblocked', NULL, 9),
		(4, 'a', 1, 'crashed', '{"retry_status": "ready"}', 9), (5, 'a', 1, 'archived', NULL, 'soon')`)
	var got []string
	err := Read(t.Context(), "kanban", path, "r", func(r Record) error {
		if m := r.Move; m != nil {
			got = append(got, m.Kind+"/"+m.Type+"/"+m.Status)
		}
		return nil
	})
	addTask := func(id, title, status, createdTS string) { got = append(got, id, title, status, createdTS) }
	err = errors.Join(err, ReadTasks(t.Context(), path, addTask))
	_, createErr := db.Exec(`CREATE TABLE tasks (id, title, status, created_at DATETIME); INSERT INTO tasks VALUES ('a', 7, 'Ready', '2026-01-01')`)
	err = errors.Join(err, createErr, ReadTasks(t.Context(), path, addTask))
	if want := "blocked/parked/blocked unblocked// crashed/failed/ready a 7 ready 2026-01-01T00:00:00+00:00"; err != nil || strings.Join(got, " ") != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestBoardIsLeftAsItWas(t *testing.T) {
	name := "a #1 100%25 看板.sqlite"
	if runtime.GOOS != "windows" {
		name += "?mode=rwc"
	}
	t.Chdir(t.TempDir())
	path, _ := filepath.Abs(name)
	openBoard(t, path, "PRAGMA journal_mode = WAL;"+schema+`INSERT INTO task_events VALUES (1, 'a', 1, 'claimed', NULL, 9)`).Close()
	before, _ := os.ReadFile(name)
	if story, _, err := read(t, "kanban", name); err != nil || story != "1:started/info" {
		t.Fatal(story, err)
	}
	after, _ := os.ReadFile(name)
	if files, _ := os.ReadDir("."); len(files) != 1 || !bytes.Equal(before, after) {
		t.Errorf("the board changed; its folder holds %v", files)
	}
}

func TestBoardIsReadWhileItsOwnerWrites(t *testing.T) {
	const insert = `INSERT INTO task_events (task_id, kind, created_at) `
	for _, journal := range []string{"WAL", "DELETE"} {
		path := filepath.Join(t.TempDir(), "kanban.db")
		db := openBoard(t, path, "PRAGMA journal_mode = "+journal+"; PRAGMA wal_autocheckpoint = 0;"+schema+
			`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n WHERE i < 4100) `+insert+`SELECT 'a', 'spawned', i FROM n`)

		// One write starts with each of the last rows of the first page.
		var (
			owner sync.WaitGroup
			last  int64
		)
		err := Read(t.Context(), "kanban", path, "r", func(r Record) error {
			if last++; r.Number != last {
				return errors.New("a row is missing")
			}
			if last > pageRows-20 && last <= pageRows {
				owner.Go(func() {
					if _, err := db.Exec(insert + `VALUES ('b', 'completed', 9)`); err != nil {
						t.Errorf("%s: the owner: %v", journal, err)
					}
				})
			}
			return nil
		})
		if owner.Wait(); err != nil || last < 4100 {
			t.Errorf("%s: %d rows, %v", journal, last, err)
		}

		if _, err := db.Exec("BEGIN IMMEDIATE;" + insert + `VALUES ('uncommitted', 'completed', 9)`); err != nil {
			t.Fatal(err)
		}
		if _, events, err := read(t, "kanban", path); err != nil || len(events) != 20 {
			t.Errorf("%s: %d events, %v", journal, len(events), err)
		}
	}
}

func FuzzRow(f *testing.F) {
	f.Add("t_1", "reclaimed", "2", "1767225600", `{"manual": true}`)
	f.Add("t\xff", "Blocked", "x", "2026-01-01", "{\n")
	f.Fuzz(func(t *testing.T, task, kind, attempt, createdAt, payload string) {
		m := mapper{source: "kanban", runID: "r"}
		checkRecord(t, m.kanban(&row{1, task, kind, attempt, createdAt, sql.Null[string]{V: payload, Valid: true}}))
	})
}
