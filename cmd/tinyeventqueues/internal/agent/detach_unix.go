//go:build unix

package agent

import (
	"os/exec"
	"syscall"
)

// detach gives cmd a session of its own, so that Ctrl-C lets it finish its turn,
// and so that its children end with it if it overruns.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
