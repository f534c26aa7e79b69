// Package child runs a program that outlives Ctrl-C in the terminal, but not the
// process that started it.
package child

import (
	"fmt"
	"os/exec"
)

// Run runs cmd in a process group of its own, and waits for it. The whole group is
// killed if this process dies meanwhile, even by SIGKILL.
//
// The program gets its input only once that is arranged, so it never works
// unsupervised. If it could not be started, cmd.ProcessState is nil.
func Run(cmd *exec.Cmd, input []byte) error {
	guard, err := newGuard()
	if err != nil {
		return fmt.Errorf("supervise it: %w", err)
	}
	defer guard.release()
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	detach(cmd)
	if err := cmd.Start(); err != nil {
		return err
	}
	if err := guard.watch(cmd.Process.Pid); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return fmt.Errorf("supervise it: %w", err)
	}
	// A program need not read its input. Wait closes the pipe, which ends this write.
	go func() {
		_, _ = stdin.Write(input)
		_ = stdin.Close()
	}()
	return cmd.Wait()
}
