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
	"github.com/tinyhumansai/tinyeventqueues/internal/location"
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
		RunE: func(cmd *cobra.Command, _ []string) error {
			if path == "" || path == "-" {
				return usagef("backup needs --to FILE")
			}
			return a.backup(cmd.Context(), path)
		},
	}
	cmd.Flags().StringVar(&path, "to", "", "the `FILE` to write")
	return cmd
}

func (a *app) backup(ctx context.Context, path string) error {
	a.console.Progress("Saving the namespace")
	var accepted uint64
	err := backups.Write(path, func(w io.Writer) error {
		return open.Store(ctx, a.storageURL(), open.ReadOnly, func(store storage.Store) (err error) {
			accepted, err = pipeline.Backup(ctx, store, w)
			return err
		})
	})
	switch {
	case errors.Is(err, storage.ErrNoStore):
		return errors.New("nothing has been stored in this namespace, so there is nothing to back up")
	case errors.Is(err, storage.ErrLocked):
		return fmt.Errorf("%w\nA file: store allows one process at a time. Stop the agent first, or migrate to sqlite:, which can be saved while it runs", err)
	case err != nil:
		return err
	}
	return a.printLine(map[string]uint64{"accepted": accepted}, "Saved %s. The namespace had accepted %s.", path, show.Count(accepted, "event"))
}

func (a *app) restoreCommand() *cobra.Command {
	var path string
	cmd := &cobra.Command{
		Use:   "restore --from FILE",
		Short: "Load a backup into an empty namespace",
		Long: `Load a backup into an empty namespace on any backend. A file that is cut short or
damaged is refused before anything is written. If the command is interrupted, run
it again: nothing can use the namespace until it has finished.`,
		Example: `  tinyeventqueues restore --storage sqlite:new.db --from agent.backup`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case path == "" || path == "-":
				return usagef("restore needs --from FILE")
			case location.InMemory(a.storageURL()):
				return usagef("a memory: store ends with its process, so a backup cannot be restored into it")
			}
			return a.restore(cmd.Context(), path)
		},
	}
	cmd.Flags().StringVar(&path, "from", "", "the `FILE` that backup wrote")
	return cmd
}

func (a *app) restore(ctx context.Context, path string) error {
	file, err := backups.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	a.console.Progress("Restoring the namespace")
	// Restore verifies the file too, but by then the store has been created.
	if err := pipeline.VerifyBackup(ctx, file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	accepted, err := open.Ask(ctx, a.storageURL(), open.MayCreate, func(ctx context.Context, store storage.Store) (uint64, error) {
		return pipeline.Restore(ctx, file, store)
	})
	if err != nil {
		return err
	}
	return a.printLine(map[string]uint64{"accepted": accepted}, "Restored the namespace, which had accepted %s.", show.Count(accepted, "event"))
}
