package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/journal"
)

func (a *app) explainCommand() *cobra.Command {
	var journalPath string
	cmd := &cobra.Command{
		Use:   "explain SOURCE ID",
		Short: "Say what became of one event, and why",
		Long: `Say what became of an event, or where it waits and until when, with the rule
that decided and the terms of its score. An unknown event is a failure.`,
		Example: `  tinyeventqueues explain channel:irc m-81
  tinyeventqueues explain webhook:github 4f1c --journal journal/
  tinyeventqueues explain -- channel:telegram -1001:77`,
		Args:              needs("SOURCE", "ID"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			x, err := a.explain(cmd.Context(), event.Ref{Source: args[0], ID: args[1]}, journalPath)
			if err != nil {
				return err
			}
			if x.Outcome != nil {
				return a.print(x, func(p *show.Page) { p.Explanation(x) })
			}
			unknown := errors.New("no such event is known: it never arrived, was invalid, or has been forgotten")
			return errors.Join(a.print(x, func(*show.Page) {}), unknown)
		},
	}
	cmd.Flags().StringVar(&journalPath, "journal", "", "answer from the journal in this `FOLDER` or file, not from the store")
	return cmd
}

func (a *app) explain(ctx context.Context, ref event.Ref, journalPath string) (event.Explanation, error) {
	if journalPath == "" {
		return ask(ctx, a, open.ReadOnly, func(p *pipeline.Pipeline, ctx context.Context) (event.Explanation, error) { return p.Explain(ctx, ref) })
	}
	a.console.Progress("Reading the journal")
	x, gaps, err := journal.Explain(journalPath, ref)
	if warning := show.Gaps(gaps); warning != "" {
		a.console.Say("warning: %s", warning)
	}
	return x, err
}
