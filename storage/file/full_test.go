//go:build linux || darwin

package file_test

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/file"
)

// alone runs a test again in a process of its own, because a limit on file sizes
// would also cut short the test runner's log. It reports whether this is that process.
func alone(t *testing.T) bool {
	const variable = "FILE_TEST_ALONE"
	if os.Getenv(variable) != "" {
		return true
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"=1")
	if out, err := child.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
	return false
}

// withRoom runs f while no file may grow past a size, as on a disk that fills.
func withRoom(t *testing.T, size uint64, f func() error) error {
	var usual syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: usual.Max}))
	defer func() { must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)) }()
	return f()
}

func TestFullDiskFailsAndRecovers(t *testing.T) {
	if !alone(t) {
		return
	}
	s, _ := sample(t)
	commit := func() error {
		return s.Commit(t.Context(), storage.Batch{Writes: []storage.Write{{Key: "large", Value: make([]byte, 2<<20)}}})
	}
	if withRoom(t, 1<<20, commit) == nil {
		t.Error("a commit succeeded without room")
	}
	if n, err := count(t, s); err != nil || n != sampleRecords {
		t.Errorf("Scan = %d records, %v", n, err)
	}
	must(t, commit())
}

func TestFullDiskLeavesNoHalfMadeFile(t *testing.T) {
	if !alone(t) {
		return
	}
	dir := t.TempDir()
	open := func() error {
		s, err := file.Open(t.Context(), "file:"+dir)
		if err != nil {
			return err
		}
		return s.Close()
	}
	for _, room := range []uint64{5000, 4 * 4096} {
		if withRoom(t, room, open) == nil {
			t.Errorf("Open succeeded in %d bytes", room)
		}
	}
	must(t, open())
}
