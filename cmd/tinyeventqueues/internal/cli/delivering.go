package cli

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/agent"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/spool"
	"github.com/tinyhumansai/tinyeventqueues/internal/environment"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
)

const journalUsage = "record events, text included, and their explanations in this `FOLDER` (default $" + environment.Journal + ")"

// withHost is the core of the commands that deliver turns. It calls use with the host
// that the flags describe, and with a context that ends at a signal, or when no more
// turns can be delivered. In that case it returns the cause.
func (a *app) withHost(signalled context.Context, flags *hostFlags, use func(context.Context, pipeline.Host) error) error {
	// With a spool, a stalled reader of standard error does not block deliveries.
	a.messages = spool.New(a.stderr, spool.Options{})
	a.console = show.NewConsole(a.messages)
	// While SIGPIPE is caught, a write to a closed pipe is an error, and does not kill the process.
	closedPipe := make(chan os.Signal, 1)
	signal.Notify(closedPipe, syscall.SIGPIPE)
	defer signal.Stop(closedPipe)

	ctx, broken := context.WithCancelCause(signalled)
	defer broken(nil)
	output := agent.NewOutput(ctx, a.stdout, broken, sync.OnceFunc(func() {
		a.console.Say("Standard output is not being read. Turns wait until it is.")
	}))
	host, err := flags.build(a, output)
	if err == nil {
		err = use(ctx, host)
	}
	output.Close()
	if signalled.Err() == nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return err
}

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
