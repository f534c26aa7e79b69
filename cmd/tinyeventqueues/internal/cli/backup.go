package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/backups"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

func (a *app) backupCommand() *cobra.Command {
	var path string
	cmd := &cobra.Command{
		Use:   "backup --to FILE",
		Short: "Save a namespace in one file, even while it runs",
		Long: `Save a namespace in one checksummed file that only you can read. It holds every
event that was accepted before the command began. The agent can go on running,
except on a file: store.

An earlier backup at FILE is replaced once the new one is complete.`,
		Example: `  tinyeventqueues backup --storage sqlite:agent.db --to agent.backup`,
		Args:    needs(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if path == "" || path == "-" {
				return usagef("backup needs --to FILE")
			}
			accepted, err := a.backup(cmd.Context(), path)
			if err != nil {
				return err
			}
			return a.print(map[string]uint64{"accepted": accepted}, func(p *show.Page) {
				p.Line("Saved %s. The namespace had accepted %s.", path, show.Count(accepted, "event"))
			})
		},
	}
	cmd.Flags().StringVar(&path, "to", "", "the `FILE` to write")
	return cmd
}

func (a *app) backup(ctx context.Context, path string) (accepted uint64, err error) {
	url, err := open.URL(a.storageURL)
	if err != nil {
		return 0, err
	}
	_, stop := a.console.Progress("Saving the namespace")
	defer stop()
	err = backups.Write(path, func(w io.Writer) error {
		return open.Store(ctx, url, open.ReadOnly, func(store storage.Store) (err error) {
			accepted, err = pipeline.Backup(ctx, store, w)
			return err
		})
	})
	switch {
	case errors.Is(err, storage.ErrNoStore):
		err = errors.New("nothing has been stored in this namespace, so there is nothing to back up")
	case errors.Is(err, storage.ErrLocked):
		err = fmt.Errorf("%w\nA file: store allows one process at a time. Stop the agent first, or migrate to sqlite:, which can be saved while it runs", err)
	}
	return accepted, err
}
