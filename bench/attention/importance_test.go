package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestImportanceFigures(t *testing.T) {
	var stream strings.Builder
	for i, line := range [][2]string{
		{"true", "the till crashed"}, {"true", "the till crashed"}, {"true", "a quiet note"}, {"false", "lunch?  or not?"},
		{"false", "another note"}, {"null", "the door is broken"},
	} {
		fmt.Fprintf(&stream, `{"important": %s, "event": {"event_id": "%d", "source": "webhook:x", "conversation_key": "%[2]d", `+
			`"sender": {"id": "x"}, "kind": "trigger", "text": %[3]q, "received_at_ms": %[2]d0000}}`+"\n", line[0], i+1, line[1])
	}
	folder := folderOf(t, map[string]string{"good": stream.String(), "empty": "", "bad": "{}\nx"})
	s, err := scoreImportance(t.Context(), filepath.Join(folder, "good"))
	if want := (importanceScore{share{1, 2}, share{1, 2}, share{6, 6}}); s != want || err != nil {
		t.Errorf("got %v and %v, want %v", s, err, want)
	}
	for name, want := range map[string]string{"empty": "no events", "bad": "event 2"} {
		if _, err := scoreImportance(t.Context(), filepath.Join(folder, name)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", name, err, want)
		}
	}
}
