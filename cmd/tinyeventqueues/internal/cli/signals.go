package cli

import (
	"context"
	"os/signal"
	"syscall"
)

// endingAtHangUp returns a context that ends when the terminal is closed, so that a
// command that delivers turns stops as cleanly as it does on Ctrl-C.
func endingAtHangUp(parent context.Context) (ctx context.Context, stop func()) {
	// Under nohup the signal is ignored, and asking for it would undo that.
	if signal.Ignored(syscall.SIGHUP) {
		return parent, func() {}
	}
	// The shell and the kernel may each send SIGHUP, so a second one changes nothing.
	return signal.NotifyContext(parent, syscall.SIGHUP)
}
