package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func (a *app) feedbackCommand() *cobra.Command {
	var important, unimportant bool
	cmd := &cobra.Command{
		Use:   "feedback SOURCE ID",
		Short: "Say whether an event mattered, so that later ones like it are treated so",
		Long: `Label an event as important or unimportant. Later events of its source that are
like it are then promoted, or go to the digest. The event must be pending, or among
the latest 100,000 of the last seven days. A new label replaces the event's old one.`,
		Example: `  tinyeventqueues feedback webhook:shop 1042 --important
  tinyeventqueues feedback webhook:github 4f1c --unimportant`,
		Args:              needs("SOURCE", "ID"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if important == unimportant {
				return usagef("feedback needs either --important or --unimportant")
			}
			return a.giveFeedback(cmd.Context(), event.Feedback{Event: event.Ref{Source: args[0], ID: args[1]}, Important: important})
		},
	}
	cmd.Flags().BoolVar(&important, "important", false, "the event deserved the agent's attention")
	cmd.Flags().BoolVar(&unimportant, "unimportant", false, "the event could have waited for the digest")
	return cmd
}

func (a *app) giveFeedback(ctx context.Context, label event.Feedback) error {
	result, err := ask(ctx, a, open.MustExist, func(p *pipeline.Pipeline, ctx context.Context) (event.FeedbackResult, error) {
		return p.Feedback(ctx, label)
	})
	switch {
	case err != nil:
		return err
	case len(result.Unknown) > 0:
		unknown := errors.New("no such event is known: it never arrived, or is no longer among the recent events")
		return errors.Join(a.print(result, func(*show.Page) {}), unknown)
	case result.Learned == 0:
		return a.printLine(result, "Nothing changed: the event has that label already, or is a person's message to the agent.")
	}
	return a.printLine(result, "Learned.")
}

func (a *app) forgetCommand() *cobra.Command {
	var scope event.FeedbackScope
	cmd := &cobra.Command{
		Use:   "forget [SOURCE [ID]]",
		Short: "Forget what was learned from one event, from one source, or from all",
		Long: `Forget labels, whether they came from feedback or from a classifier. The events
themselves and their outcomes stay as they are.`,
		Example: `  tinyeventqueues forget webhook:github 4f1c
  tinyeventqueues forget webhook:github
  tinyeventqueues forget --all`,
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if scope.All == (len(args) > 0) || len(args) > 2 || slices.Contains(args, "") {
				return usagef("forget needs a SOURCE, a SOURCE and an ID, or --all")
			}
			args = append(args, "", "")
			scope.Source, scope.EventID = args[0], args[1]
			count, err := ask(cmd.Context(), a, open.MustExist, func(p *pipeline.Pipeline, ctx context.Context) (int, error) { return p.ForgetFeedback(ctx, scope) })
			if err != nil {
				return err
			}
			return a.printDone("forgotten", "Forgot", "label", count, 0)
		},
	}
	cmd.Flags().BoolVar(&scope.All, "all", false, "forget all that the namespace has learned")
	return cmd
}
