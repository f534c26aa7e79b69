package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/exit"
	"github.com/tinyhumansai/tinyeventqueues/internal/printable"
)

func usagef(format string, args ...any) error { return exit.Usage(fmt.Errorf(format, args...)) }

// needs accepts exactly one argument for each name, and names those that are missing.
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

// prepare arranges for started to be called when cmd or one of its subcommands begins
// to run. It also makes an unknown subcommand an error, which cobra does only at the root,
// and has a command that says nothing of its arguments take none.
func prepare(cmd *cobra.Command, started func()) {
	for _, sub := range cmd.Commands() {
		prepare(sub, started)
	}
	if !cmd.Runnable() {
		cmd.Args, cmd.SuggestionsMinimumDistance = knownSubcommand, 2
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	if cmd.Args == nil {
		cmd.Args, cmd.ValidArgsFunction = needs(), cobra.NoFileCompletions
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

// complete has the shell offer values for one of cmd's flags.
func complete(cmd *cobra.Command, flag string, values ...string) {
	directive := cobra.ShellCompDirectiveNoFileComp
	if strings.HasSuffix(values[0], ":") {
		directive |= cobra.ShellCompDirectiveNoSpace
	}
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, directive)) // the flag exists
}

// completeIDs has the shell offer the id of each thing that list returns.
func completeIDs[T any](list func(context.Context) ([]T, error), id func(T) string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), 2*time.Second)
		defer cancel()
		things, _ := list(ctx) // A shell has no place for an error.
		for _, thing := range things {
			ids = append(ids, printable.Line(id(thing)))
		}
		return ids, cobra.ShellCompDirectiveNoFileComp
	}
}

func requireFlags(cmd *cobra.Command, flags ...string) {
	for _, flag := range flags {
		_ = cmd.MarkFlagRequired(flag) // the flag exists
	}
}
