// Package cli is the command line. Each command has a file of its name, and root.go lists them.
package cli

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/exit"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/spool"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
)

// An app is what the commands share: the streams, and the global flags.
type app struct {
	stdin   io.Reader
	stdout  io.Writer
	stderr  io.Writer
	console *show.Console
	// messages is set if the console writes through a spool.
	messages *spool.Spool

	secrets    secrets
	storageURL string
	files      config.Files
	json       bool
}

// Main runs the command that args name, and returns its exit code.
func Main(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr, console: show.NewConsole(stderr)}
	defer a.flushMessages(ctx)
	root := a.root()
	root.SetArgs(append([]string{}, args...)) // To cobra, nil would mean os.Args.
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.InitDefaultCompletionCmd()

	// Whatever cobra refuses before a command starts is a mistake in usage.
	started := false
	onStart(root, func() { started = true })
	cmd, err := root.ExecuteContextC(ctx)
	if !started {
		err = exit.Usage(err)
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	if err != nil {
		for _, line := range strings.Split("tinyeventqueues: "+err.Error(), "\n") {
			a.console.Say("%s", line)
		}
	}
	code := exit.Code(err)
	if code == exit.BadUsage {
		a.console.Say("Run '%s --help' for usage.", cmd.CommandPath())
	}
	return code
}

// spoolMessages keeps a stalled reader of standard error from blocking a command that
// delivers turns. Such a command shows no progress line.
func (a *app) spoolMessages() {
	a.messages = spool.New(a.stderr, spool.Options{})
	a.console = show.NewConsole(a.messages)
}

func (a *app) flushMessages(signalled context.Context) {
	if a.messages != nil {
		a.messages.Drain(signalled, time.Second)
	}
}
