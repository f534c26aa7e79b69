//go:build linux || darwin

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/cli"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// TestMain lets the test binary be the command.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && (os.Args[1] == "run" || os.Args[1] == "serve") {
		main()
	}
	// Under nohup the commands would inherit an ignored SIGHUP. One that is caught here
	// reaches them with its default action.
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	os.Exit(m.Run())
}

// testTimeout bounds a whole test, generously, for a busy machine.
const testTimeout = 4 * time.Minute

// A rig is a store with turns waiting in it, on which a test starts real processes.
type rig struct {
	*testing.T
	ctx   context.Context
	dir   string
	turns int
}

func newRig(t *testing.T, turns int) *rig {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), testTimeout)
	t.Cleanup(cancel)
	r := &rig{T: t, ctx: ctx, dir: t.TempDir(), turns: turns}
	var events strings.Builder
	for i := range turns {
		fmt.Fprintf(&events, `{"event_id":"%d","source":"s","conversation_key":"c%[1]d","sender":{"id":"u%[1]d"},"kind":"mention","text":"/go","received_at_ms":4000000000000}`+"\n", i)
	}
	r.call(events.String(), "ingest")
	return r
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) store() string { return "--storage=sqlite:" + filepath.Join(r.dir, "agent.db") }

// call runs a command in this process, and returns its standard output.
func (r *rig) call(stdin string, args ...string) string {
	r.Helper()
	var stdout, stderr strings.Builder
	if code := cli.Main(r.ctx, append(args, r.store()), strings.NewReader(stdin), &stdout, &stderr); code != 0 {
		r.Fatalf("%v exits with %d: %s", args, code, &stderr)
	}
	return stdout.String()
}

// run prepares the run command as a process of its own, in the rig's folder. If script
// is not empty, it is the agent.
func (r *rig) run(script string, args ...string) *exec.Cmd {
	args = append([]string{"run", r.store()}, args...)
	if script != "" {
		args = append(args, "--exec=sh", "--arg=-c", "--arg="+script)
	}
	self, err := os.Executable()
	r.check(err)
	cmd := exec.CommandContext(r.ctx, self, args...)
	cmd.Dir = r.dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

// start starts cmd with a pipe as one of its streams, and returns the reading end.
func (r *rig) start(cmd *exec.Cmd, stream *io.Writer) *os.File {
	r.Helper()
	reader, writer, err := os.Pipe()
	r.check(err)
	r.Cleanup(func() { _ = reader.Close() })
	r.check(reader.SetReadDeadline(time.Now().Add(testTimeout)))
	*stream = writer
	r.check(cmd.Start())
	r.check(writer.Close())
	return reader
}

// fifo makes a named pipe in the rig's folder, by which the test and the agent wait for each other.
func (r *rig) fifo(name string) *os.File {
	path := filepath.Join(r.dir, name)
	r.check(syscall.Mkfifo(path, 0o600))
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	r.check(err)
	r.Cleanup(func() { _ = file.Close() })
	return file
}

// awaitLine reads up to a line that holds text.
func (r *rig) awaitLine(in io.Reader, text string) {
	r.Helper()
	for lines := bufio.NewScanner(in); lines.Scan(); {
		if strings.Contains(lines.Text(), text) {
			return
		}
	}
	r.Fatalf("no line holds %q", text)
}

// wantPending runs the store to its end, and checks that so many turns were left in
// it, none of which had spent an attempt.
func (r *rig) wantPending(want int) {
	r.Helper()
	got := 0
	for line := range strings.Lines(r.call("", "run")) {
		var turn event.Turn
		r.check(json.Unmarshal([]byte(line), &turn))
		if got++; turn.Attempt != 1 {
			r.Errorf("%s comes at attempt %d", turn.ID, turn.Attempt)
		}
	}
	if dead := r.call("", "dead", "list"); got != want || !strings.Contains(dead, "No dead letters") {
		r.Errorf("%d of %d turns were pending, want %d. %s", got, r.turns, want, dead)
	}
}
