package open_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/storage"
	"github.com/tinyhumansai/tinyeventqueues/storage/backends"
)

// The test runs itself again as a command that commits without a pause.
func TestCtrlZLeavesTheStoreUnlocked(t *testing.T) {
	const variable = "OPEN_TEST_WRITER_URL"
	commit := func(ctx context.Context, store storage.Store) error {
		return store.Commit(ctx, storage.Batch{Writes: []storage.Write{{Key: "a", Value: fmt.Append(nil, time.Now())}}})
	}
	if url := os.Getenv(variable); url != "" {
		t.Fatal(open.Store(t.Context(), url, open.MayCreate, func(store storage.Store) error {
			for fmt.Println("ready"); ; {
				must(t, commit(t.Context(), store))
			}
		}))
	}
	url := "sqlite:" + filepath.Join(t.TempDir(), "store.db")
	store, err := backends.Open(t.Context(), url)
	must(t, err)
	defer store.Close()
	writer := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	writer.Env = append(os.Environ(), variable+"="+url)
	writer.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	out, err := writer.StdoutPipe()
	must(t, err)
	must(t, writer.Start())
	defer func() { _, _ = writer.Process.Kill(), writer.Wait() }()
	_, err = bufio.NewReader(out).ReadString('\n')
	must(t, err)

	for range 10 {
		// Once it has committed again, it is past handling the last signal.
		before, _ := store.Get(t.Context(), "a")
		for now := before; string(now) == string(before); {
			now, _ = store.Get(t.Context(), "a")
		}
		must(t, writer.Process.Signal(syscall.SIGTSTP))
		var status syscall.WaitStatus
		if _, err := syscall.Wait4(writer.Process.Pid, &status, syscall.WUNTRACED, nil); err != nil || status.Exited() || status.Signaled() {
			t.Fatalf("the writer did not stop: %v, %v", status, err)
		}
		must(t, commit(t.Context(), store))
		must(t, writer.Process.Signal(syscall.SIGCONT))
	}
}
