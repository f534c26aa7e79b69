package eventlog

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func encode(t *testing.T, e Event) string {
	t.Helper()
	line, err := e.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	return string(line)
}

func TestID(t *testing.T) {
	// printf 'agent:é:2026-01-01T00:00:00+00:00' | sha1sum
	if got := ID(Agent, "é", "2026-01-01T00:00:00+00:00"); got != "12e31164e034c218" {
		t.Errorf("got %s", got)
	}
}

func TestLog(t *testing.T) {
	const (
		foreign = `{"event_id": "x-1", "run_id": "r", "task_id": 7, "ts": 1767225600, "type": "started"}`
		damaged = `{"event_id":"00000000000000aa","source":"ag` + "\n" + `{"event_id":"","run_id":"r","ts":"","type":""}`
		added   = `{"event_id":"00000000000000aa","source":"agent","run_id":"r","task_id":null,` +
			`"ts":"2026-01-01T00:00:01+00:00","type":"failed","severity":"warning","payload":"a\u2028b"}`
	)
	var lines []int
	l := Log{filepath.Join(t.TempDir(), FileName), func(line int) { lines = append(lines, line) }}
	if err := os.WriteFile(l.Path, []byte(damaged+"\n"+foreign), 0o600); err != nil {
		t.Fatal(err)
	}
	e := Event{"00000000000000aa", Agent, "r", "", "2026-01-01T00:00:01+00:00", Failed, Warning, json.RawMessage("\"a\u2028b\""), ""}
	for _, want := range []bool{true, false} {
		a, err := l.Open(t.Context(), func(*Event) {})
		if err != nil {
			t.Fatal(err)
		}
		if got, err := a.Add(&e); got != want || err != nil || a.Close() != nil {
			t.Errorf("Add gives %t, %v; want %t", got, err, want)
		}
	}
	if got, _ := os.ReadFile(l.Path); string(got) != damaged+"\n"+foreign+"\n"+added+"\n" {
		t.Errorf("the log is\n%s", got)
	}

	var got []string
	lines = nil
	err := l.Read(t.Context(), func(e Event, _ Location) { got = append(got, encode(t, e)) })
	want := []string{
		`{"event_id":"x-1","source":"","run_id":"r","task_id":"7","ts":"2026-01-01T00:00:00+00:00","type":"started","severity":"","payload":null}`,
		added,
	}
	if err != nil || !slices.Equal(got, want) || !slices.Equal(lines, []int{1, 2}) {
		t.Errorf("read %q, %v, with damage at %v", got, err, lines)
	}
}

func TestReadingEventsAgain(t *testing.T) {
	const text = `{"event_id":"1","source":"kanban","run_id":"r","task_id":"a","ts":1,"type":"blocked","payload":{"kind":"blocked","row_id":7}}
{"event_id":"2","source":"kanban","run_id":"r","task_id":"b","ts":2,"type":"blocked","payload":{"kind":"blocked","row_id":8,"data":{"status":"blocked"}}}
{"event_id":"3","source":"agent","run_id":"r","task_id":"c","ts":3,"type":"failed","payload":{"row_id":9,"summary":"blocked"}}`
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	l := Log{Path: filepath.Join(t.TempDir(), FileName)}
	check(os.WriteFile(l.Path, []byte(text), 0o600))
	unlock, err := l.Lock(t.Context())
	check(err)
	defer unlock()
	if blocked, err := l.BlockedTasks(t.Context()); err != nil || len(blocked) != 1 || !blocked["a"] {
		t.Errorf("the blocked tasks are %v, %v", blocked, err)
	}

	var locations []Location
	check(l.Read(t.Context(), func(_ Event, at Location) { locations = append(locations, at) }))
	reader, err := l.OpenReader()
	check(err)
	defer reader.Close()
	var got []string
	for _, at := range slices.Backward(locations) {
		e, err := reader.Read(at)
		check(err)
		got = append(got, fmt.Sprint(e.Type, e.Row()))
	}
	if want := []string{"failed0", "parked8", "blocked7"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	check(os.Truncate(l.Path, 0))
	if _, err := reader.Read(locations[0]); err == nil {
		t.Error("an event was read from an empty log")
	}
}

func TestDetail(t *testing.T) {
	for _, tt := range []struct{ source, typ, payload, want string }{
		{Dispatcher, Started, `{"event":"start"}`, ""},
		{Dispatcher, Completed, `{"event":"done","exit":0}`, ""},
		{Dispatcher, Failed, `{"event":"fail","exit":124}`, "exit 124"},
		{Dispatcher, Failed, `{"event":"stale_running"}`, "stale_running"},
		{Dispatcher, Blocked, `{"event":"block","reason":"why"}`, "why"},
		{Dispatcher, RunStarted, `{"event":"run_start","dry_run":true}`, DryRun},
		{Kanban, Completed, `{"kind":"completed","data":null}`, ""},
		{Kanban, Blocked, `{"kind":"gave_up","data":{"error":"why"}}`, "why"},
		{Kanban, Blocked, `{"kind":"blocked","data":"plain words"}`, "plain words"},
		{Kanban, Blocked, `{"kind":"skipped_nonspawnable","data":{"assignee":"ed"}}`, "skipped_nonspawnable ed"},
	} {
		e := Event{Source: tt.source, Type: tt.typ, Payload: json.RawMessage(tt.payload)}
		if got := e.Detail(); got != tt.want || e.Urgent() != (tt.typ == Blocked) {
			t.Errorf("%s gives %q, want %q", tt.payload, got, tt.want)
		}
	}
	if full := strings.Repeat("é", 300); Clip(full) != full || Clip(full+"x") != full+"…" {
		t.Error("Clip cuts at the wrong place")
	}
}

func FuzzLine(f *testing.F) {
	f.Add([]byte(`{"event_id":"a","source":"kanban","run_id":1,"ts":5,"type":"blocked","payload":{"data":{"reason":"x"}}}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		e, ok := parse(line)
		if !ok {
			return
		}
		if written := encode(t, e); !json.Valid([]byte(written)) || e.ID == "" {
			t.Errorf("written as %q, with the detail %q", written, e.Detail())
		}
	})
}
