//go:build unix

package failover

import (
	"syscall"
	"testing"
)

// freeze returns once the process has stopped, which is some time after the signal.
func (p *process) freeze(t *testing.T) {
	must(t, p.cmd.Process.Signal(syscall.SIGSTOP))
	_, err := syscall.Wait4(p.cmd.Process.Pid, nil, syscall.WUNTRACED, nil)
	must(t, err)
}

func (p *process) thaw(t *testing.T) { must(t, p.cmd.Process.Signal(syscall.SIGCONT)) }
