package reliability

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// smallDisk mounts 4 MiB. It returns a store's path there, and a function that
// takes all the space that is left until the function that it returns is called.
func smallDisk(t *testing.T) (path string, fill func() (free func())) {
	dir := t.TempDir()
	if err := unix.Mount("tmpfs", dir, "tmpfs", 0, "size=4m"); err != nil {
		t.Skipf("mounting a tmpfs needs root, so a limit on file size stands in for a full disk: %v", err)
	}
	t.Cleanup(func() { must(t, unix.Unmount(dir, unix.MNT_DETACH)) })
	return filepath.Join(dir, "store.db"), func() func() {
		ballast := filepath.Join(dir, "ballast")
		wantError(t, os.WriteFile(ballast, make([]byte, 5<<20), 0o600), "no space")
		return func() { must(t, os.Remove(ballast)) }
	}
}

func TestAFullDisk(t *testing.T) {
	t.Parallel()
	path, fill := smallDisk(t)
	runOutOfSpace(t, newHost(t), path, fill)
}

// Past this limit the kernel also raises SIGXFSZ, which by default ends a process.
func TestALimitOnFileSize(t *testing.T) {
	t.Parallel()
	h, path := newHost(t), storePath(t)
	limit := func(bytes uint64) {
		must(t, unix.Prlimit(h.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
	}
	runOutOfSpace(t, h, path, func() func() {
		limit(uint64(len(read(t, path+"-wal"))))
		return func() { limit(unix.RLIM_INFINITY) }
	})
}

// runOutOfSpace takes the space away while turns are with the agent, so that
// neither new events nor the agent's answers can be stored.
func runOutOfSpace(t *testing.T, h *host, path string, fill func() (free func())) {
	full := make(chan struct{})
	release := sync.OnceFunc(func() { close(full) })
	defer release()
	h.answer = func(turn event.Turn) event.Answer {
		<-full
		return accept(turn)
	}
	h.start(onStore(path).with("timer.min_interval_ms", 1).with("timer.max_interval_ms", 20))
	before, refused := messages("before", 20, 2000), messages("refused", 20, 2000)
	h.ingest(event.Accepted, before...)
	h.await("a turn", func() bool { return len(h.delivered()) > 0 })

	free := fill()
	release()
	for _, e := range refused {
		_, err := h.tryIngest(e)
		wantError(t, err, "Error.Failed: storage: ", "the disk is full", path)
	}
	free()

	h.ingest(event.Duplicate, before...)
	h.ingest(event.Accepted, refused...)
	equal(t, "outcomes", h.settle().Outcomes, event.OutcomeCounts{Delivered: 40})
	equal(t, "events that the agent got", len(h.delivered()), 40)
	h.kill()
	equal(t, "damage", diagnose(t, path), "")
}

// ingestOnceBack sends an event until the store takes it. It must be new to the store,
// since the calls that failed are to have stored nothing.
func (h *host) ingestOnceBack(e event.Event) {
	h.t.Helper()
	h.await("the store to be back", func() bool {
		counts, err := h.tryIngest(e)
		equal(h.t, "duplicates", counts[event.Duplicate], 0)
		return err == nil
	})
}

func TestStartingOnAFullDisk(t *testing.T) {
	t.Parallel()
	for _, stored := range []int{0, 5} {
		t.Run(fmt.Sprint(stored, " events stored"), func(t *testing.T) {
			path, fill := smallDisk(t)
			h := newHost(t)
			if stored > 0 {
				h.start(onStore(path).paused()).ingest(event.Accepted, messages("old", stored, 0)...)
				h.stop()
			}
			free := fill()
			_, err := h.start(onStore(path)).tryIngest(message("new"))
			wantError(t, err, "Error.Failed: storage: ", "the disk is full", path)
			free()
			h.ingestOnceBack(message("new")) // with no restart
			equal(t, "events delivered", h.settle().Outcomes.Delivered, uint64(stored+1))
		})
	}
}

func TestAReadOnlyPlace(t *testing.T) {
	t.Parallel()
	for name, place := range map[string]func(string) string{"folder": filepath.Dir, "file": filepath.Clean} {
		t.Run(name, func(t *testing.T) {
			h, path := newHost(t), storePath(t)
			if os.Getuid() == 0 {
				h.options.Wrapper = []string{"setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"}
				lacking(t, "setpriv, for root to heed permissions", exec.Command("setpriv", "--bounding-set=-dac_override", "true").Run())
			}
			h.start(onStore(path).paused()).ingest(event.Accepted, message("old"))
			h.stop()
			before := read(t, path)
			must(t, os.Chmod(place(path), 0o500))
			defer os.Chmod(place(path), 0o700) //nolint:errcheck // It only lets a failed test clean up.

			_, err := h.start(onStore(path)).tryIngest(message("refused"))
			wantError(t, err, "Error.Failed: storage: ", "read-only", path)
			must(t, h.Reinitialize(encode(onStore(storePath(t)))))
			wantError(t, h.Reinitialize(encode(onStore(path))), "read-only")
			h.ingest(event.Accepted, message("elsewhere"))
			equal(t, "the file is unchanged", bytes.Equal(read(t, path), before), true)

			must(t, os.Chmod(place(path), 0o700))
			must(t, h.Reinitialize(encode(onStore(path))))
			h.settle()
			equal(t, "the stored event's text", h.delivered()["old"].Text, message("old").Text)
			h.ingest(event.Accepted, message("refused"))
		})
	}
}
