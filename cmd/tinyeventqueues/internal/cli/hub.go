package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/exit"
	"github.com/tinyhumansai/tinyeventqueues/hub"
	"github.com/tinyhumansai/tinyeventqueues/internal/location"
)

const defaultArtifactRoot = "~/.hermes/artifacts/queen"

// A hubApp is what the hub's subcommands share.
type hubApp struct {
	*app
	artifactRoot string
}

func (a *app) hubCommand() *cobra.Command {
	h := &hubApp{app: a}
	cmd := &cobra.Command{
		Use:   "hub",
		Short: "Gather agents' task events in one log, and tell what matters",
		Example: `  tinyeventqueues hub ingest --source dispatcher --path run-1/events.jsonl --run-id run-1
  tinyeventqueues hub show --run-id run-1
  tinyeventqueues hub notify`,
	}
	cmd.PersistentFlags().StringVar(&h.artifactRoot, "artifact-root", defaultArtifactRoot, "the `FOLDER` that holds the log")
	_ = cmd.MarkPersistentFlagDirname("artifact-root") // the flag exists
	cmd.AddCommand(h.hubIngestCommand(), h.notifyCommand(), h.showCommand(), h.runsCommand())
	return cmd
}

// withHub adapts a subcommand's work to cobra.
func (h *hubApp) withHub(work func(context.Context, hub.Hub) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		log, err := h.open()
		if err != nil {
			return err
		}
		log.Warn = func(message string) { h.console.Say("%s", message) }
		if err = work(cmd.Context(), log); errors.Is(err, hub.ErrInvalid) {
			return exit.Usage(err)
		}
		return err
	}
}

func (h *hubApp) open() (hub.Hub, error) {
	if h.artifactRoot == "" {
		return hub.Hub{}, usagef("--artifact-root is empty")
	}
	root, err := location.ExpandHome(h.artifactRoot)
	return hub.Hub{Root: root}, err
}

// runIDFlag gives cmd --run-id, which the shell completes from the log.
func (h *hubApp) runIDFlag(cmd *cobra.Command, id *string, usage string) {
	cmd.Flags().StringVar(id, "run-id", "", usage)
	_ = cmd.RegisterFlagCompletionFunc("run-id", completeIDs(h.listRuns, func(r hub.Run) string { return r.ID })) // the flag exists
}

func (h *hubApp) listRuns(ctx context.Context) ([]hub.Run, error) {
	log, err := h.open()
	if err != nil {
		return nil, err
	}
	return log.Runs(ctx)
}
