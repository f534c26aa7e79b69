package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/backups"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/internal/location"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

func (a *app) restoreCommand() *cobra.Command {
	var path string
	cmd := &cobra.Command{
		Use:   "restore --from FILE",
		Short: "Load a backup into an empty namespace",
		Long: `Load a backup into an empty namespace on any backend. A file that is cut short or
damaged is refused before anything is written. If the command is interrupted, run
it again: nothing can use the namespace until it has finished.`,
		Example: `  tinyeventqueues restore --storage sqlite:new.db --from agent.backup`,
		Args:    needs(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if path == "" || path == "-" {
				return usagef("restore needs --from FILE")
			}
			accepted, err := a.restore(cmd.Context(), path)
			if err != nil {
				return err
			}
			return a.print(map[string]uint64{"accepted": accepted}, func(p *show.Page) {
				p.Line("Restored the namespace, which had accepted %s.", show.Count(accepted, "event"))
			})
		},
	}
	cmd.Flags().StringVar(&path, "from", "", "the `FILE` that backup wrote")
	return cmd
}

func (a *app) restore(ctx context.Context, path string) (accepted uint64, err error) {
	url, err := open.URL(a.storageURL)
	if err != nil {
		return 0, err
	}
	if location.InMemory(url) {
		return 0, usagef("a memory: store ends with its process, so a backup cannot be restored into it")
	}
	file, err := backups.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	_, stop := a.console.Progress("Restoring the namespace")
	defer stop()
	// Restore verifies the file too, but by then the store has been created.
	if err := pipeline.VerifyBackup(ctx, file); err != nil {
		return 0, fmt.Errorf("%s: %w", path, err)
	}
	err = open.Store(ctx, url, open.MayCreate, func(store storage.Store) (err error) {
		accepted, err = pipeline.Restore(ctx, file, store)
		return err
	})
	return accepted, err
}
