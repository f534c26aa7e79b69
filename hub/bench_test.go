package hub_test

import (
	"bufio"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/hub"
)

const million = 1_000_000

// BenchmarkIngest takes a million records, each of which is an event, into an
// empty log and then again. The last source shows that payloads take no memory.
func BenchmarkIngest(b *testing.B) {
	const ts = `"ts": "2026-08-03T09:00:00.%06[1]d+00:00"`
	agent := func(summary string) string {
		return `{"delegation_id": "deleg_%08[1]x", ` + ts + `, "ok": true, "summary": "` + summary + `"}`
	}
	for _, tt := range []struct{ name, source, line string }{
		{"dispatcher", "dispatcher", `{` + ts + `, "event": "done", "task_id": "task-%[1]d", "exit": 0, "duration_ms": %[1]d}`},
		{"kanban", "kanban", ""},
		{"agent", "agent", agent("Listed the callers of the old parser")},
		{"agent-1KiB", "agent", agent(strings.Repeat("So many words...", 64))},
	} {
		b.Run(tt.name, func(b *testing.B) {
			in := hub.Input{Source: tt.source, Path: filepath.Join(b.TempDir(), "source"), RunID: "run-1"}
			if tt.line == "" {
				writeBoard(b, in.Path)
			} else {
				writeLines(b, in.Path, tt.line)
			}
			h := hub.Hub{Root: b.TempDir()}
			b.Run("new", func(b *testing.B) { measure(b, h, in, true) })
			b.Run("again", func(b *testing.B) { measure(b, h, in, false) })
		})
	}
}

func measure(b *testing.B, h hub.Hub, in hub.Input, empty bool) {
	stop, peak := make(chan struct{}), make(chan uint64)
	go func() {
		var most uint64
		for sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}; ; {
			metrics.Read(sample)
			most = max(most, sample[0].Value.Uint64())
			select {
			case <-time.After(5 * time.Millisecond):
			case <-stop:
				peak <- most
				return
			}
		}
	}()
	for b.Loop() {
		if empty {
			b.StopTimer()
			must(b, os.RemoveAll(h.Root))
			b.StartTimer()
		}
		if n, err := h.Ingest(b.Context(), in); err != nil || n.New+n.Duplicate != million {
			b.Errorf("%+v, %v", n, err)
		}
	}
	close(stop)
	b.ReportMetric(float64(<-peak)/(1<<20), "peak-heap-MiB")
}

func writeLines(b *testing.B, path, format string) {
	f, err := os.Create(path)
	must(b, err)
	w := bufio.NewWriter(f)
	for i := range million {
		fmt.Fprintf(w, format+"\n", i)
	}
	must(b, errors.Join(w.Flush(), f.Sync(), f.Close()))
}

func writeBoard(b *testing.B, path string) {
	db, err := sql.Open("sqlite", path)
	must(b, err)
	_, err = db.Exec(`CREATE TABLE task_events (id INTEGER PRIMARY KEY, task_id, run_id, kind, payload, created_at);
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n WHERE i < 1000000) INSERT INTO task_events
		SELECT i, printf('t_%08x', i), i, 'completed', '{"result_len": 20, "summary": "Drafted the notes"}', 1785747600+i FROM n`)
	must(b, errors.Join(err, db.Close()))
}
