//go:build unix

package child

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"syscall"
)

// watchdogScript reads the id of a process group, and kills that group when its input
// ends. The input ends only if the process that holds the other end has died.
const watchdogScript = `read -r group && { read -r nothing; kill -s KILL -- "-$group"; }`

// A guard is a watchdog process. A process cannot clean up after its own SIGKILL, and
// Linux's parent-death signal would miss the children of a wrapper script.
//
// The zero guard does nothing. It serves container images that have no shell, where
// every process ends with the container's first anyway.
type guard struct {
	watchdog *exec.Cmd
	input    io.WriteCloser
}

func newGuard() (*guard, error) {
	watchdog := exec.Command("/bin/sh", "-c", watchdogScript) //nolint:noctx // It has to outlast every context.
	watchdog.Env = []string{}
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, err := watchdog.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := watchdog.Start(); errors.Is(err, fs.ErrNotExist) {
		return &guard{}, nil
	} else if err != nil {
		return nil, err
	}
	return &guard{watchdog, input}, nil
}

func (g *guard) watch(pid int) error {
	if g.watchdog == nil {
		return nil
	}
	_, err := fmt.Fprintln(g.input, pid)
	return err
}

// release ends the watchdog, and leaves alone whatever the program left running.
func (g *guard) release() {
	if g.watchdog != nil {
		_ = g.watchdog.Process.Kill()
		_ = g.watchdog.Wait()
	}
}

// detach gives cmd a session of its own, so that Ctrl-C lets it finish its turn,
// and so that its children end with it if it overruns.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
