package table_test

import (
	"bytes"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/record"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
)

func TestANoteReplacesTheLastAndKeepsTheRows(t *testing.T) {
	var c record.Coder
	rows := record.Append(nil, []byte("a row"))
	segment := append(record.Append(nil, []byte{7, 1}), rows...)
	for _, want := range []string{"first", "second"} {
		var err error
		if segment, err = table.WithNote(&c, segment, []byte(want)); err != nil {
			t.Fatal(err)
		}
		if note, err := table.Note(&c, segment); err != nil || string(note) != want || !bytes.HasSuffix(segment, rows) {
			t.Errorf("the note of %q is %q, %v; want %s", segment, note, err, want)
		}
	}
	if _, err := table.WithNote(&c, segment[1:], nil); err == nil || !table.IsSegment("state/0") || table.IsSegment("body/0") {
		t.Error("something that is no segment passed for one")
	}
}
