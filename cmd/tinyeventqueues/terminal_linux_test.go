package main

import (
	"fmt"
	"os"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// openTerminal returns the two ends of a pseudo-terminal. Closing window is what a
// terminal emulator does when its window is closed.
func (r *rig) openTerminal() (window, terminal *os.File) {
	window, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		r.Skipf("no pseudo-terminal: %v", err)
	}
	r.check(unix.IoctlSetPointerInt(int(window.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(window.Fd()), unix.TIOCGPTN)
	r.check(err)
	terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	r.check(err)
	return window, terminal
}

func TestClosingTheTerminalIsNotTheTurnsFault(t *testing.T) {
	r := newRig(t, 1)
	for range 6 { // more than the turn's attempts, and than the crashes that it is allowed
		window, terminal := r.openTerminal()
		// The agent works until it can no longer print, and then fails.
		cmd := r.run("while echo working; do sleep 0.02; done; exit 1")
		cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
		r.check(cmd.Start())
		r.check(terminal.Close())
		r.awaitLine(window, "working")
		r.check(window.Close())
		_ = cmd.Wait() // Whether it fails depends on whether it sees the signal or the dead terminal first.
	}
	r.wantPending(1)
}
