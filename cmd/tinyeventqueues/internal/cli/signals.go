package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// survivingHangUps returns a context that ends when the terminal is closed, so that a
// command that delivers turns stops as cleanly as it does on Ctrl-C. Until stop is
// called, a write to a closed pipe is an error, and does not kill the process.
func survivingHangUps(parent context.Context) (ctx context.Context, stop func()) {
	closedPipe := make(chan os.Signal, 1)
	signal.Notify(closedPipe, syscall.SIGPIPE)
	// Under nohup the signal is ignored, and asking for it would undo that.
	if signal.Ignored(syscall.SIGHUP) {
		return parent, func() { signal.Stop(closedPipe) }
	}
	// The shell and the kernel may each send SIGHUP, so a second one changes nothing.
	ctx, stopHangUps := signal.NotifyContext(parent, syscall.SIGHUP)
	return ctx, func() {
		stopHangUps()
		signal.Stop(closedPipe)
	}
}
