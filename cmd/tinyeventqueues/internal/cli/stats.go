package cli

import (
	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
)

func (a *app) statsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "stats",
		Short:   "Count what is pending and what has settled",
		Example: "  tinyeventqueues stats --storage sqlite:agent.db",
		RunE: func(cmd *cobra.Command, _ []string) error {
			return askAndPrint(cmd.Context(), a, open.ReadOnly, (*pipeline.Pipeline).Stats, (*show.Page).Stats)
		},
	}
}
