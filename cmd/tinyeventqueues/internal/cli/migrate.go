package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/internal/location"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

func (a *app) migrateCommand() *cobra.Command {
	var fromURL, toURL, reuseURL string
	cmd := &cobra.Command{
		Use:   "migrate --from URL --to URL",
		Short: "Move a namespace to another store",
		Long: `Move a namespace, with its pending work and its memory of duplicates, to an
empty one on any backend. Stop every instance that runs on it first.

The old URL is refused afterwards, so that nothing sends events there by mistake.
To start a new store there, run "migrate --reuse URL".`,
		Example: `  tinyeventqueues migrate --from sqlite:agent.db --to 'nats://localhost:4222?monitor=http://localhost:8222&namespace=agent'`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case reuseURL != "" && fromURL+toURL != "":
				return usagef("--reuse goes without --from and --to")
			case reuseURL != "":
				return a.reuse(cmd.Context(), reuseURL)
			case fromURL == "" || toURL == "":
				return usagef("migrate needs --from URL and --to URL")
			case fromURL == toURL:
				return usagef("--from and --to are the same")
			case location.InMemory(fromURL) || location.InMemory(toURL):
				return usagef("a memory: store ends with its process, so it cannot take part in a move")
			}
			ctx, records := cmd.Context(), 0
			a.console.Progress("Moving records")
			err := open.Store(ctx, fromURL, open.MustExist, func(from storage.Store) error {
				return open.Store(ctx, toURL, open.MayCreate, func(to storage.Store) (err error) {
					records, err = pipeline.MigrateNamed(ctx, from, to, location.Describe(toURL))
					return err
				})
			})
			if err != nil {
				return err
			}
			return a.print(map[string]int{"records": records}, func(p *show.Page) {
				p.Line("Moved %s.", show.Count(records, "record"))
				p.Line(`The old URL is now refused. To start a new store there, run "tinyeventqueues migrate --reuse URL".`)
			})
		},
	}
	cmd.Flags().StringVar(&fromURL, "from", "", "the `URL` of the namespace to move")
	cmd.Flags().StringVar(&toURL, "to", "", "the `URL` of an empty namespace")
	cmd.Flags().StringVar(&reuseURL, "reuse", "", "let a new store start at the `URL` that a namespace was moved from")
	return cmd
}

func (a *app) reuse(ctx context.Context, url string) error {
	if err := open.Store(ctx, url, open.MustExist, func(store storage.Store) error { return pipeline.Reuse(ctx, store) }); err != nil {
		return err
	}
	return a.printLine(map[string]bool{"empty": true}, "The namespace is empty, and can be used again.")
}
