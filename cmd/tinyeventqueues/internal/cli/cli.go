// Package cli is the command line. The file root.go lists the commands, and most have a file
// of their name.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/exit"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/spool"
	"github.com/tinyhumansai/tinyeventqueues/internal/printable"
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

	secrets     secrets
	storageFlag string
	files       config.Files
	json        bool
}

// Main runs the command that args name, and returns its exit code.
func Main(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr, console: show.NewConsole(stderr)}
	root := a.root()
	root.SetArgs(append([]string{}, args...)) // To cobra, nil would mean os.Args.
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.InitDefaultCompletionCmd()

	// Whatever cobra refuses before a command starts is a mistake in usage.
	started := false
	prepare(root, func() { started = true })
	cmd, err := root.ExecuteContextC(ctx)
	a.console.StopProgress()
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
	if a.messages != nil {
		a.messages.Drain(ctx, time.Second)
	}
	return code
}

// print ends the progress line. It then writes value under --json, and otherwise the
// page that draw makes.
func (a *app) print(value any, draw func(*show.Page)) error {
	a.console.StopProgress()
	if a.json {
		return printable.WriteJSON(a.stdout, value)
	}
	var page show.Page
	draw(&page)
	_, err := page.WriteTo(a.stdout)
	return err
}

// printLine is [app.print] for a page of one line.
func (a *app) printLine(value any, format string, args ...any) error {
	return a.print(value, func(p *show.Page) { p.Line(format, args...) })
}

// printDone prints a sentence such as "Purged 2 dead letters.", or the count under key
// in JSON. It fails if the user named more than the n that were found.
func (a *app) printDone(key, done, noun string, n, named int) error {
	err := a.printLine(map[string]int{key: n}, "%s %s.", done, show.Count(n, noun))
	if err == nil && n < named {
		err = fmt.Errorf("%s not found", show.Count(named-n, noun))
	}
	return err
}
