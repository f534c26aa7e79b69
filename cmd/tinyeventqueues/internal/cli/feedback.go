package cli

import (
	"context"
	"errors"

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
	result, err := ask(ctx, a, open.MustExist, func(p *pipeline.Pipeline) (event.FeedbackResult, error) { return p.Feedback(ctx, label) })
	if err != nil {
		return err
	}
	if len(result.Unknown) > 0 {
		unknown := errors.New("no such event is known: it never arrived, or is no longer among the recent events")
		return errors.Join(a.print(result, func(*show.Page) {}), unknown)
	}
	return a.print(result, func(p *show.Page) {
		if result.Learned > 0 {
			p.Line("Learned.")
		} else {
			p.Line("Nothing changed: the event has that label already, or is a person's message to the agent.")
		}
	})
}
