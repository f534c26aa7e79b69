//go:build unix

package failover

import (
	"syscall"
	"testing"
)

func (p *process) freeze(t *testing.T) { must(t, p.cmd.Process.Signal(syscall.SIGSTOP)) }
func (p *process) thaw(t *testing.T)   { must(t, p.cmd.Process.Signal(syscall.SIGCONT)) }
