package cli

import (
	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func (a *app) statsCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "stats",
		Short:             "Count what is pending and what has settled",
		Example:           "  tinyeventqueues stats --storage sqlite:agent.db",
		Args:              needs(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			stats, err := ask(ctx, a, open.ReadOnly, func(p *pipeline.Pipeline) (event.Stats, error) { return p.Stats(ctx) })
			if err != nil {
				return err
			}
			return a.print(stats, func(p *show.Page) { p.Stats(stats) })
		},
	}
}
