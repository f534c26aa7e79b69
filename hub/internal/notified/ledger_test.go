package notified

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestLedger(t *testing.T) {
	// The format is stored: a mark, a damaged line, and a torn one.
	path := filepath.Join(t.TempDir(), "told.txt")
	if err := os.WriteFile(path, []byte("0000000000000001 000000000000000a\n?\n0000000000000002 0000"), 0o600); err != nil {
		t.Fatal(err)
	}
	for i, step := range []struct {
		mark    Mark
		edition int
		told    bool
	}{
		{Mark{1, 10}, 0, true}, {Mark{2, 0}, 0, false}, {Mark{2, 0}, 0, true},
		{Mark{1, 11}, 1, false}, {Mark{1, 11}, 1, true}, {Mark{1, 10}, 2, false},
	} {
		l, err := Open(t.Context(), path)
		if err != nil {
			t.Fatal(err)
		}
		if edition, told := l.Edition(step.mark), l.Has(step.mark); edition != step.edition || told != step.told {
			t.Errorf("step %d: edition %d, told %t", i, edition, told)
		}
		if l.Record(step.mark) != nil || l.Close() != nil {
			t.Fatal("the mark was not written")
		}
	}
	if _, err := Open(t.Context(), filepath.Join(path, "below")); err == nil {
		t.Error("a ledger was opened below a file")
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("00000000000000ff 000000000000000a"))
	f.Fuzz(func(t *testing.T, line []byte) {
		if m, ok := parse(line); ok {
			if again, ok := parse(fmt.Appendf(nil, "%016x %016x", m.Topic, m.State)); !ok || again != m {
				t.Errorf("%v reads back as %v", m, again)
			}
		}
	})
}
