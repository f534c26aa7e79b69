//go:build unix

package file

import (
	"path/filepath"
	"syscall"
	"testing"
)

// A child has a copy of every descriptor between its fork and its exec.
func TestAChildThatIsStartingKeepsNoLock(t *testing.T) {
	path := filepath.Join(t.TempDir(), "default.bolt")
	for _, mode := range []access{writing, reading, writing} {
		db, err := connect(path, mode)
		if err != nil {
			t.Fatalf("to %s the store: %v", mode, err)
		}
		inherited, err := syscall.Dup(int(db.file.Fd()))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = syscall.Close(inherited) })
		if err := db.close(); err != nil {
			t.Fatal(err)
		}
	}
}
