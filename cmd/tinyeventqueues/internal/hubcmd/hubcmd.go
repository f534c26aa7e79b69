// Package hubcmd is the hub command. It takes --json, --storage and the
// configuration files from the persistent flags of the command above it.
package hubcmd

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/exit"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/hub"
	"github.com/tinyhumansai/tinyeventqueues/internal/printable"
)

const rootFlag = "artifact-root"

// Command returns the hub command and its subcommands.
func Command() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hub",
		Short: "Gather agents' task events in one log, and tell what matters",
		Example: `  tinyeventqueues hub ingest --source dispatcher --path run-1/events.jsonl --run-id run-1
  tinyeventqueues hub show --run-id run-1
  tinyeventqueues hub notify`,
	}
	cmd.PersistentFlags().String(rootFlag, "~/.hermes/artifacts/queen", "the `FOLDER` that holds the log")
	_ = cmd.MarkPersistentFlagDirname(rootFlag) // the flag exists
	cmd.AddCommand(ingestCommand(), notifyCommand(), showCommand(), runsCommand())
	return cmd
}

// A call is one run of a subcommand.
type call struct {
	*cobra.Command
	hub     hub.Hub
	console *show.Console
}

// with adapts a subcommand's work to cobra.
func with(work func(call) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		c, err := newCall(cmd)
		if err == nil {
			err = work(c)
		}
		if errors.Is(err, hub.ErrInvalid) {
			return exit.Usage(err)
		}
		return err
	}
}

func newCall(cmd *cobra.Command) (c call, err error) {
	c = call{Command: cmd, console: show.NewConsole(cmd.ErrOrStderr())}
	c.hub.Warn = func(message string) { c.console.Say("%s", message) }
	if c.flag(rootFlag) == "" {
		return c, fmt.Errorf("%w: --%s is empty", hub.ErrInvalid, rootFlag)
	}
	c.hub.Root, err = expandHome(c.flag(rootFlag))
	return c, err
}

// flag returns the value of a flag, inherited or not.
func (c call) flag(name string) string {
	if f := c.Flag(name); f != nil {
		return f.Value.String()
	}
	return ""
}

func (c call) json() bool { return c.flag("json") == "true" }

// print writes value under --json, and otherwise the page that draw makes.
func (c call) print(value any, draw func(*show.Page)) error {
	if c.json() {
		return printable.NewEncoder(c.OutOrStdout()).Encode(value)
	}
	var page show.Page
	draw(&page)
	_, err := page.WriteTo(c.OutOrStdout())
	return err
}

// expandHome does for a leading "~" what cron, Windows and "--flag=~" do not.
func expandHome(path string) (string, error) {
	if !strings.HasPrefix(filepath.ToSlash(path)+"/", "~/") {
		return path, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("find %s: %w", path, err)
	}
	return filepath.Join(home, path[1:]), nil
}

// The functions below fail only for a flag that does not exist.

func require(cmd *cobra.Command, flags ...string) {
	for _, flag := range flags {
		_ = cmd.MarkFlagRequired(flag)
	}
}

func completeWith(cmd *cobra.Command, flag string, values ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

func completeRunID(cmd *cobra.Command) {
	_ = cmd.RegisterFlagCompletionFunc("run-id", func(cmd *cobra.Command, _ []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
		if c, err := newCall(cmd); err == nil {
			runs, _ := hub.Hub{Root: c.hub.Root}.Runs(cmd.Context()) // A shell has no place for errors.
			for _, r := range runs {
				ids = append(ids, printable.Line(r.ID))
			}
		}
		return ids, cobra.ShellCompDirectiveNoFileComp
	})
}
