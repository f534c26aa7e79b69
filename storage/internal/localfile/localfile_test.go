package localfile_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/storage/internal/localfile"
)

func TestMakeFolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a", "b")
	for range 2 {
		if err := localfile.MakeFolder(path); err != nil {
			t.Fatal(err)
		}
	}
	file := filepath.Join(path, "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, blocked := range []string{file, filepath.Join(file, "below", "that")} {
		if localfile.MakeFolder(blocked) == nil {
			t.Errorf("MakeFolder(%q) succeeded", blocked)
		}
	}
	if runtime.GOOS != "windows" && localfile.SyncFolder(filepath.Join(path, "missing")) == nil {
		t.Error("a missing folder was synced")
	}
}

func TestMarkers(t *testing.T) {
	dir := t.TempDir()
	both := localfile.Markers{filepath.Join(dir, "new"), filepath.Join(dir, "old")}
	for _, set := range []localfile.Markers{both, both[1:]} {
		if both.Exist() {
			t.Error("there is a marker before Set")
		}
		set.Set()
		if !both.Exist() {
			t.Error("there is no marker after Set")
		}
		both.Clear()
	}
}
