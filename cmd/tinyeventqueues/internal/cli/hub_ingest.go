package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues/hub"
	"github.com/tinyhumansai/tinyeventqueues/internal/location"
)

func (h *hubApp) hubIngestCommand() *cobra.Command {
	var in hub.Input
	cmd := &cobra.Command{
		Use:   "ingest --source SOURCE --path FILE --run-id ID",
		Short: "Add a source's new events to the log",
		Long: `Add a source's new events to the log. The source is only read, and may be in use.
A bad line is reported by its number, and the others are kept.`,
		Example: `  tinyeventqueues hub ingest --source dispatcher --path run-1/events.jsonl --run-id run-1
  tinyeventqueues hub ingest --source kanban --path ~/.hermes/kanban.db --run-id run-1 --since 2026-08-03
  tinyeventqueues hub ingest --source agent --path agent.jsonl --run-id run-1`,
		RunE: h.withHub(func(ctx context.Context, log hub.Hub) error { return h.ingestSource(ctx, log, in) }),
	}
	flags := cmd.Flags()
	flags.StringVar(&in.Source, "source", "", "the `SOURCE` that wrote the file: dispatcher, kanban or agent")
	flags.StringVar(&in.Path, "path", "", "the `FILE`: events.jsonl, a kanban database, or an agent's JSON Lines")
	h.runIDFlag(cmd, &in.RunID, "the `ID` of the run that the events belong to")
	flags.StringArrayVar(&in.Tasks, "task", nil, "take only the task with this `ID`; may be repeated")
	flags.StringVar(&in.Since, "since", "", "take only events at or after this `TIME` (UTC unless it has an offset)")
	flags.StringVar(&in.Until, "until", "", "take only events before this `TIME`")
	requireFlags(cmd, "source", "path", "run-id")
	complete(cmd, "source", "dispatcher", "kanban", "agent")
	return cmd
}

func (h *hubApp) ingestSource(ctx context.Context, log hub.Hub, in hub.Input) (err error) {
	in.Path, err = location.ExpandHome(in.Path)
	if err != nil {
		return err
	}
	h.console.Progress("Ingesting")
	n, err := log.Ingest(ctx, in)
	if err != nil {
		return err
	}
	text := fmt.Sprintf("%d new, %d duplicate, %d skipped, %d bad", n.New, n.Duplicate, n.Skipped, n.Bad)
	if n.Filtered > 0 {
		text += fmt.Sprintf(", %d filtered out", n.Filtered)
	}
	if n.Unfinished {
		text += "; the last line is half written, and waits for next time"
	}
	return h.printLine(n, "%s", text)
}
