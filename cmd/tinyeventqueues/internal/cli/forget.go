package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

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
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if scope.All == (len(args) > 0) || len(args) > 2 || slices.Contains(args, "") {
				return usagef("forget needs a SOURCE, a SOURCE and an ID, or --all")
			}
			args = append(args, "", "")
			scope.Source, scope.EventID = args[0], args[1]
			ctx := cmd.Context()
			count, err := ask(ctx, a, open.MustExist, func(p *pipeline.Pipeline) (int, error) { return p.ForgetFeedback(ctx, scope) })
			if err != nil {
				return err
			}
			return a.print(map[string]int{"forgotten": count}, func(p *show.Page) { p.Line("Forgot %s.", show.Count(count, "label")) })
		},
	}
	cmd.Flags().BoolVar(&scope.All, "all", false, "forget all that the namespace has learned")
	return cmd
}
