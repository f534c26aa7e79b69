package cli

import (
	"github.com/spf13/cobra"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/internal/location"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

func init() { register((*app).migrateCommand) }

func (a *app) migrateCommand() *cobra.Command {
	var fromURL, toURL string
	cmd := &cobra.Command{
		Use:   "migrate --from URL --to URL",
		Short: "Move a namespace to another store",
		Long: `Move a namespace, with its pending work and its memory of duplicates, to an
empty one on any backend. Stop every instance that runs on it first.`,
		Example:           `  tinyeventqueues migrate --from sqlite:agent.db --to 'nats://localhost:4222?namespace=agent'`,
		Args:              needs(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case fromURL == "" || toURL == "":
				return usagef("migrate needs --from URL and --to URL")
			case fromURL == toURL:
				return usagef("--from and --to are the same")
			case location.InMemory(fromURL) || location.InMemory(toURL):
				return usagef("a memory: store ends with its process, so it cannot take part in a move")
			}
			ctx, records := cmd.Context(), 0
			_, stop := a.console.Progress("Moving records")
			err := open.Store(ctx, fromURL, open.MustExist, func(from storage.Store) error {
				return open.Store(ctx, toURL, open.MayCreate, func(to storage.Store) (err error) {
					records, err = pipeline.Migrate(ctx, from, to)
					return err
				})
			})
			stop()
			if err != nil {
				return err
			}
			return a.print(map[string]int{"records": records}, func(p *show.Page) { p.Line("Moved %s.", show.Count(records, "record")) })
		},
	}
	cmd.Flags().StringVar(&fromURL, "from", "", "the `URL` of the namespace to move")
	cmd.Flags().StringVar(&toURL, "to", "", "the `URL` of an empty namespace")
	return cmd
}
