//go:build linux || darwin

package main

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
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

func TestABusyAgentIsAskedAgain(t *testing.T) {
	r := newRig(t, 1)
	out, err := r.run("cat; test -e asked || { touch asked; exit 75; }").Output()
	r.check(err)
	if strings.Count(string(out), "turn_id") != 2 {
		t.Errorf("the agent was given %s", out)
	}
	r.wantPending(0)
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
