//go:build linux || darwin

package main

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
)

func TestAStopLetsATurnFinish(t *testing.T) {
	// A terminal signals the whole process group: SIGINT for Ctrl-C, and SIGHUP when it is closed.
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			r := newRig(t, 1)
			gate := r.fifo("gate")
			cmd := r.run("echo started; read -r line < gate", "--until=signal")
			r.awaitLine(r.start(cmd, &cmd.Stdout), "started")
			r.check(syscall.Kill(-cmd.Process.Pid, signal))
			_, err := gate.WriteString("\n")
			r.check(err)
			r.check(cmd.Wait())
			r.wantPending(0)
		})
	}
}

func TestABusyAgentCostsNoAttempt(t *testing.T) {
	r := newRig(t, 1)
	out, err := r.run("cat; test -e asked || { touch asked; exit 75; }").CombinedOutput()
	r.check(err)
	if strings.Count(string(out), `"attempt":1`) != 2 || !strings.Contains(string(out), "note: the agent is busy") {
		t.Errorf("run printed %s", out)
	}
	r.wantPending(0)
}

// fastRetries returns the flag for a configuration that hardly waits between attempts.
func (r *rig) fastRetries() string {
	settings := config.Default().Pipeline
	settings.Dispatch.BackoffBaseMS = 1
	data, err := json.Marshal(settings)
	r.check(err)
	r.check(os.WriteFile(filepath.Join(r.dir, "fast.json"), data, 0o600))
	return "--pipeline=fast.json"
}

func TestRunSaysThatTheAgentIsDown(t *testing.T) {
	r := newRig(t, 2)
	cmd := r.run("exit 3", r.fastRetries())
	r.awaitLine(r.start(cmd, &cmd.Stderr), "warning: the agent is down")
	if stats := r.call("", "stats"); !strings.Contains(stats, "0 settled, 2 pending") || !strings.Contains(stats, "sh failed (exit status 3)") {
		t.Errorf("stats prints %s", stats)
	}
	r.check(cmd.Process.Signal(syscall.SIGTERM))
	r.check(cmd.Wait())
}

func TestRunWaitsForRetriesAndSaysThatATurnDied(t *testing.T) {
	r := newRig(t, 2)
	out, err := r.run("grep -q c1 || exit 3", r.fastRetries()).CombinedOutput()
	r.check(err)
	all := string(out) + r.call("", "explain", "s", "0") + r.call("", "explain", "s", "1")
	for _, want := range []string{"attempt 5: sh failed (exit status 3)", "warning: a turn is dead", "s 0: dead (max_attempts)", "the call failed: sh failed (exit status 3)", "s 1: delivered"} {
		if !strings.Contains(all, want) {
			t.Errorf("%q is missing from %s", want, all)
		}
	}
}

func TestAReaderThatLeavesLosesNoTurn(t *testing.T) {
	for name, script := range map[string]string{"printed": "", "echoed by a program": "cat"} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 20)
			var stderr strings.Builder
			cmd := r.run(script)
			cmd.Stderr = &stderr
			stdout := r.start(cmd, &cmd.Stdout)
			r.awaitLine(stdout, "turn_id")
			r.check(stdout.Close())
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(stderr.String(), "broken pipe") {
				t.Errorf("run ends with %v, after %q", err, &stderr)
			}
			r.wantPending(19)
		})
	}
}

func TestAStalledReaderLeavesTurnsPending(t *testing.T) {
	for name, script := range map[string]string{"printed": "", "echoed by a program": "cat"} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 20)
			cmd := r.run(script)
			_, err := r.start(cmd, &cmd.Stdout).Read(make([]byte, 1))
			r.check(err)
			r.check(cmd.Process.Signal(syscall.SIGTERM))
			r.check(cmd.Wait())
			r.wantPending(20)
		})
	}
}

func TestAStalledReaderOfMessagesDoesNotHoldUpAStop(t *testing.T) {
	r := newRig(t, 1)
	cmd := r.run("head -c 1000000 /dev/zero >&2; echo flooded")
	unread, stderr, err := os.Pipe()
	r.check(err)
	defer unread.Close()
	defer stderr.Close()
	cmd.Stderr = stderr
	r.awaitLine(r.start(cmd, &cmd.Stdout), "flooded")
	r.check(cmd.Process.Signal(syscall.SIGTERM))
	r.check(cmd.Wait())
	r.wantPending(0)
}

func TestKillingRunEndsItsProgram(t *testing.T) {
	r := newRig(t, 1)
	path := filepath.Join(r.dir, "alive")
	r.check(syscall.Mkfifo(path, 0o600))
	// The agent is a wrapper and its child. The pipe ends only when both have.
	cmd := r.run("read -r turn; exec > alive; sleep 100 & echo started; wait")
	r.check(cmd.Start())
	alive, err := os.Open(path)
	r.check(err)
	defer alive.Close()
	_, err = bufio.NewReader(alive).ReadString('\n')
	r.check(err)

	r.check(cmd.Process.Kill())
	_ = cmd.Wait()
	_, err = io.ReadAll(alive)
	r.check(err)
	if r.ctx.Err() != nil {
		t.Error("the program outlived run")
	}
}
