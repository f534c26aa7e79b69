// Package cli is the command line, with one file for each command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/exit"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/spool"
	"github.com/tinyhumansai/tinyeventqueues/internal/environment"
	"github.com/tinyhumansai/tinyeventqueues/internal/printable"
	"github.com/tinyhumansai/tinyeventqueues/internal/version"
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

// commands makes the top-level commands. Each command's file registers its own.
var commands []func(*app) *cobra.Command

func register(command func(*app) *cobra.Command) { commands = append(commands, command) }

// Main runs the command that args name, and returns its exit code.
func Main(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr, console: show.NewConsole(stderr)}
	defer a.flushMessages(ctx)
	root := a.root()
	root.SetArgs(append([]string{}, args...)) // nil would mean os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.InitDefaultCompletionCmd()

	// Whatever cobra refuses before a command starts is a mistake in usage.
	started := false
	watch(root, func() { started = true })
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

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "tinyeventqueues",
		Short: "Queue an agent's inbound events, filter them, and see why",
		Example: `  tinyeventqueues replay events.jsonl
  tinyeventqueues run events.jsonl --exec ./agent
  tinyeventqueues explain channel:irc m-81`,
		Version:       version.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.storageURL, "storage", "", "the store's `URL` (default $"+environment.Storage+", else SQLite in your data folder)")
	flags.StringVar(&a.files.Pipeline, "pipeline", "", "a `FILE` to use in place of the shipped pipeline.json")
	flags.StringVar(&a.files.Queues, "queues", "", "a `FILE` to use in place of the shipped queues.json")
	flags.StringVar(&a.files.Attention, "attention", "", "a `FILE` to use in place of the shipped attention.json (default $"+environment.Attention+")")
	flags.BoolVar(&a.json, "json", false, "print JSON")
	complete(root, "storage", "sqlite:", "file:", "memory:", "mongodb://", "nats://")
	for _, name := range []string{"pipeline", "queues", "attention"} {
		_ = root.MarkPersistentFlagFilename(name, "json") // the flag exists
	}

	for _, command := range commands {
		root.AddCommand(command(a))
	}
	return root
}

// watch has cmd and all below it call started as they start. It also makes an
// unknown subcommand an error, which cobra does only at the root.
func watch(cmd *cobra.Command, started func()) {
	for _, sub := range cmd.Commands() {
		watch(sub, started)
	}
	if !cmd.Runnable() {
		cmd.Args, cmd.SuggestionsMinimumDistance = knownSubcommand, 2
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			started()
			return run(cmd, args)
		}
	}
}

func knownSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %q?", args[0], near[0])
	}
	return fmt.Errorf("unknown command %q", args[0])
}

// needs takes exactly the arguments named.
func needs(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return fmt.Errorf("%s needs %s", cmd.Name(), strings.Join(names[len(args):], " and "))
		case len(args) > len(names):
			return fmt.Errorf("unexpected argument %q", args[len(names)])
		}
		return nil
	}
}

// complete has the shell offer values for one of cmd's flags.
func complete(cmd *cobra.Command, flag string, values ...string) {
	directive := cobra.ShellCompDirectiveNoFileComp
	if strings.HasSuffix(values[0], ":") {
		directive |= cobra.ShellCompDirectiveNoSpace
	}
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, directive)) // the flag exists
}

func usagef(format string, args ...any) error { return exit.Usage(fmt.Errorf(format, args...)) }

// print writes value under --json, and otherwise the page that draw makes.
func (a *app) print(value any, draw func(*show.Page)) error {
	if a.json {
		return printable.NewEncoder(a.stdout).Encode(value)
	}
	var page show.Page
	draw(&page)
	_, err := page.WriteTo(a.stdout)
	return err
}

// printDone prints how many things were acted on, and fails if more were named.
func (a *app) printDone(key, done, noun string, n, named int) error {
	err := a.print(map[string]int{key: n}, func(p *show.Page) { p.Line("%s %s.", done, show.Count(n, noun)) })
	if err == nil && n < named {
		err = fmt.Errorf("%s not found", show.Count(named-n, noun))
	}
	return err
}
