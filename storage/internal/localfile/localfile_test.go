package localfile_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/storage"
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

func TestSize(t *testing.T) {
	dir := t.TempDir()
	empty, full, markers := filepath.Join(dir, "empty"), filepath.Join(dir, "full"), localfile.Markers{filepath.Join(dir, "used")}
	if err := errors.Join(os.WriteFile(empty, nil, 0o600), os.WriteFile(full, []byte("abc"), 0o600)); err != nil {
		t.Fatal(err)
	}
	for _, whenEmpty := range []error{storage.ErrNoStore, storage.ErrEmptied} {
		for path, want := range map[string]error{empty: whenEmpty, filepath.Join(dir, "missing"): storage.ErrNoStore} {
			if _, err := localfile.Size(path, markers); !errors.Is(err, want) || !localfile.NothingToSalvage(err) {
				t.Errorf("Size(%s) = %v, want %v", path, err, want)
			}
		}
		markers.Set()
	}
	if size, err := localfile.Size(full, markers); size != 3 || err != nil {
		t.Errorf("Size = %d, %v", size, err)
	}
	if _, err := localfile.Size(dir, markers); !localfile.NothingToSalvage(err) || errors.Is(err, storage.ErrNoStore) {
		t.Errorf("Size of a folder = %v", err)
	}
}
