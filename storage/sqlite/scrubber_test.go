package sqlite_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/sqlite"
)

func TestScrubErasesWhileTheStoreIsOpen(t *testing.T) {
	dir := t.TempDir()
	s, err := sqlite.Open(t.Context(), "sqlite:"+filepath.Join(dir, "s.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	for _, value := range [][]byte{[]byte("first"), bytes.Repeat([]byte("private"), 9000), nil} {
		if err := s.Commit(t.Context(), storage.Batch{Writes: []storage.Write{{Key: "a", Value: value}}}); err != nil {
			t.Fatal(err)
		}
	}
	inFiles := func() (found bool) {
		paths, _ := filepath.Glob(filepath.Join(dir, "*"))
		for _, path := range paths {
			data, _ := os.ReadFile(path) // One may be a folder.
			found = found || bytes.Contains(data, []byte("private"))
		}
		return found
	}
	before := inFiles()
	if err := storage.Scrubber(s).Scrub(t.Context()); err != nil || !before || inFiles() {
		t.Errorf("in the files before: %v, and after: %v; error %v", before, inFiles(), err)
	}
}
