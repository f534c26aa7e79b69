package source

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"

	"go.uber.org/goleak"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"
	"github.com/tinyhumansai/tinyeventqueues/internal/textfile"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	lineA = `{"delegation_id": "a", "ts": 1767225600, "ok": true, "summary": "é <b>"}`
	lineB = `{"delegation_id": "b", "ts": 1767225601.5, "ok": false, "n": [1.0, 12345678901234567890]}`
	start = `{"ts": "2026-01-01T00:00:00+00:00", "event": "start", "task_id": "a"}`
)

func fileWith(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func encode(t *testing.T, e *eventlog.Event) string {
	t.Helper()
	line, err := e.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	return string(line)
}

// read returns a word for each record, and each event as JSON.
func read(t *testing.T, source, path string) (story string, events []string, err error) {
	var words []string
	err = Read(t.Context(), source, path, "r", func(r Record) error {
		word := "skip"
		switch {
		case r.Event != nil:
			word, events = r.Event.Type+"/"+r.Event.Severity, append(events, encode(t, r.Event))
		case r.Bad != nil:
			word = "bad"
		case r.Unfinished:
			word = "wait"
		case r.Unknown:
			word = "unknown"
		}
		words = append(words, fmt.Sprint(r.Number, ":", word))
		return nil
	})
	return strings.Join(words, " "), events, err
}

func TestEvents(t *testing.T) {
	const ts = "2026-01-01T00:00:01.500000+00:00"
	for _, tt := range []struct{ source, line, key, want string }{
		{"agent", lineB, "b", `"task_id":"b","ts":"` + ts + `","type":"failed","severity":"warning","payload":{"ok":false,"n":[1.0,12345678901234567890]}}`},
		{
			"dispatcher", `{"ts":"2026-01-01 01:00:01.5+01:00","event":"Block","task_id":7,"reason":"x"}`, "r:7:block",
			`"task_id":"7","ts":"` + ts + `","type":"blocked","severity":"critical","payload":{"event":"Block","reason":"x"}}`,
		},
		{
			"dispatcher", `{"ts":"` + ts + `","event":"run_end","run_status":"failed"}`, "r::run_end",
			`"task_id":null,"ts":"` + ts + `","type":"run_ended","severity":"critical","payload":{"event":"run_end","run_status":"failed"}}`,
		},
	} {
		want := fmt.Sprintf(`{"event_id":%q,"source":%q,"run_id":"r",%s`, eventlog.ID(tt.source, tt.key, ts), tt.source, tt.want)
		if _, got, err := read(t, tt.source, fileWith(t, tt.line)); err != nil || !slices.Equal(got, []string{want}) {
			t.Errorf("got %v, %v\nwant %s", got, err, want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	_, want, _ := read(t, "agent", fileWith(t, lineA+"\n"+lineB+"\n"))
	var wide []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + lineA + "\r\n" + lineB + "\r\n")) {
		wide = binary.LittleEndian.AppendUint16(wide, unit)
	}
	indented := strings.NewReplacer("{", "{\n  ", ", ", ",\n  ", "}", "\n}\n").Replace
	for name, text := range map[string]string{
		"Notepad": "\uFEFF" + lineA + "\r\n\r\n" + lineB, "UTF-16": string(wide), "CR": lineA + "\r" + lineB + "\r",
		"joined files": lineA + "\n\uFEFF" + lineB + "\n\x1a", "no newline between": lineA + lineB,
		"commas": lineA + ",\n" + lineB + ",\n", "array": "[" + lineA + ",\n" + lineB + "]", "indented": indented(lineA + lineB),
	} {
		if story, got, err := read(t, "agent", fileWith(t, text)); err != nil || !slices.Equal(got, want) || strings.Count(story, ":") != 2 {
			t.Errorf("%s: %s: %v, %v", name, story, got, err)
		}
	}
}

func TestBadLines(t *testing.T) {
	for _, tt := range []struct{ source, text, want string }{
		{"agent", "", ""},
		{"agent", "[]", ""},
		{"agent", lineA[:20], "1:wait"},
		{"agent", `{"ts":` + "\n" + lineA, "1:wait 2:completed/info"},
		{"agent", lineA + "\n" + lineB[:30], "1:completed/info 2:wait"},
		{"agent", lineA + "\r\n" + lineB[:30] + "\r\n", "1:completed/info 2:bad"},
		{"agent", lineA + "\n" + `{"delegation_id":"c","ts":1,"ok":"true"}`, "1:completed/info 2:bad"},
		{"agent", "words\n{\"a\":\n[1,2]\n{x} y\n\x00\x00\n    " + lineA + "\n", "1:bad 2:bad 3:bad 4:bad 5:bad 6:completed/info"},
		{"agent", `{"ts":1,"level":"x"}` + "\n" + `{"delegation_id":"c","ok":true}` + "\n" + lineA, "1:bad 2:bad 3:completed/info"},
		{"agent", strings.Replace(lineA, "é", "\xe9", 1) + "\n" + lineB, "1:bad 2:failed/warning"},
		{"agent", "{" + strings.Repeat(" ", textfile.MaxObjectBytes) + "}\n" + lineA, "1:bad 2:completed/info"},
		{"dispatcher", `{"event":"replan"}` + "\n" + `{"event":"novel"}` + "\n" + `{"event":null}`, "1:skip 2:unknown 3:bad"},
		{"dispatcher", start + "\n" + `{"event":"done","ts":1}` + "\n" + `{"event":"run_end","ts":"soon"}`, "1:started/info 2:bad 3:bad"},
	} {
		if got, _, err := read(t, tt.source, fileWith(t, tt.text)); err != nil || got != tt.want {
			t.Errorf("%.80q gives %q, %v; want %q", tt.text, got, err, tt.want)
		}
	}
	story, events, err := read(t, "agent", fileWith(t, strings.Repeat("?\n", maxHeld+5)+lineA))
	if err != nil || len(events) != 1 || strings.Count(story, "bad") != maxHeld+5 {
		t.Errorf("after many bad lines: %d events, %v", len(events), err)
	}
}

func TestWrongFiles(t *testing.T) {
	const status = "{\n  \"run_id\": \"r\",\n  \"run_status\": \"failed\",\n  \"task_summaries\": [\n    {\"id\": \"a\"}\n  ]\n}"
	for _, tt := range []struct{ source, text, want string }{
		{"dispatcher", status, "status.json, not the events.jsonl"},
		{"dispatcher", `{"run_id":"r","run_status":"running"}`, "status.json, not the events.jsonl"},
		{"dispatcher", strings.Repeat(`{"ts":1,"level":"info"}`+"\n", maxHeld+1), "notify.jsonl, not the events.jsonl"},
		{"dispatcher", lineA, "the agent source"},
		{"dispatcher", "some words", "not JSON Lines; the dispatcher source reads the run's events.jsonl"},
		{"dispatcher", sqliteMagic, "the kanban source"},
		{"dispatcher", "\x1f\x8b\x08", "compressed"},
		{"dispatcher", `{"event_id":"a","source":"b","payload":{}}`, "own log"},
		{"agent", start, "the dispatcher source"},
		{"agent", `{"name":"x"}`, "without one good line"},
		{"agent", "\xff\xfe\x00\x00", "UTF-32"},
		{"kanban", status, "status.json"},
		{"kanban", "CREATE TABLE task_events (id);", "SQL text"},
		{"kanban", "some words", "not a SQLite database"},
		{"kanban", "", "without a task_events table"},
	} {
		path := fileWith(t, tt.text)
		if _, events, err := read(t, tt.source, path); err == nil || !strings.Contains(err.Error(), tt.want) || !strings.Contains(err.Error(), path) || events != nil {
			t.Errorf("%.40q as %s: %v; want %q", tt.text, tt.source, err, tt.want)
		}
	}
	for source, want := range map[string]string{"dispatcher": "events.jsonl", "kanban": "kanban.db"} {
		if _, _, err := read(t, source, t.TempDir()); !Known(source) || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("a folder as %s: %v", source, err)
		}
	}
	if _, _, err := read(t, "agent", filepath.Join(t.TempDir(), "absent")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
}

func TestReadStops(t *testing.T) {
	failure := errors.New("stop")
	for _, text := range []string{lineA + "\n" + lineB, "[" + lineA + "," + lineB + "]"} {
		path := fileWith(t, text)
		if err := Read(t.Context(), "agent", path, "r", func(Record) error { return failure }); !errors.Is(err, failure) {
			t.Errorf("a failed visit: %v", err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		if err := Read(ctx, "agent", path, "r", func(Record) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled: %v", err)
		}
	}
}

// checkRecord fails unless r is exactly one thing, and any event fits the log.
func checkRecord(t *testing.T, r Record) {
	if n := strings.Count(fmt.Sprint(r.Event != nil, r.Skipped != "", r.Bad != nil, r.Unfinished), "true"); n != 1 {
		t.Errorf("%+v is %d things", r, n)
	}
	if r.Event != nil {
		if line := []byte(encode(t, r.Event)); !json.Valid(line) || slices.Contains(line, '\n') {
			t.Errorf("the log would get %q", line)
		}
	}
}

func FuzzLines(f *testing.F) {
	f.Add(lineA + "\r\n" + start + "\r" + lineB[:9])
	f.Add("[\n" + lineB + ",\n" + start + "]")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"dispatcher", "agent"} {
			var last int64
			r := lineReader{mapper: mapper{name, "r"}, mapLine: formats[name].mapLine, visit: func(r Record) error {
				if checkRecord(t, r); r.Number < max(1, last) {
					t.Errorf("line %d follows line %d", r.Number, last)
				}
				last = r.Number
				return nil
			}}
			err := r.read(t.Context(), "input", iotest.HalfReader(strings.NewReader(text)))
			if _, wrong := errors.AsType[wrongFile](err); err != nil && !wrong && !errors.Is(err, textfile.ErrEncoding) {
				t.Error(err)
			}
		}
	})
}
