package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/internal/printable"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

func (a *app) ingestCommand() *cobra.Command {
	var flags inputFlags
	cmd := &cobra.Command{
		Use:   "ingest [FILE...]",
		Short: "Store events, and print what became of each",
		Long: `Store events or payloads from each FILE, or from standard input. An event that
is printed as accepted is on disk, and sending it again is safe. A pipeline that
runs on the same store delivers it, now or when it next starts.`,
		Example: `  tinyeventqueues ingest events.jsonl
  tinyeventqueues ingest push.json --from github --header 'X-GitHub-Event: push'`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, paths []string) error { return a.ingest(cmd.Context(), &flags, paths) },
	}
	flags.register(cmd)
	return cmd
}

func (a *app) ingest(ctx context.Context, flags *inputFlags, paths []string) error {
	reader, cfg, err := a.reader(flags, paths)
	if err != nil {
		return err
	}
	bad, counts := badLines{console: a.console}, tally{}
	err = a.withPipeline(ctx, open.MayCreate, pipeline.Options{Config: &cfg}, func(p *pipeline.Pipeline) error {
		// Results on a terminal are progress enough.
		if !show.IsTerminal(a.stdout) {
			a.console.Progress("Storing")
		}
		return reader.Batches(ctx, func(events []event.Event) error {
			results, err := p.Ingest(context.WithoutCancel(ctx), events...)
			if err != nil {
				return err
			}
			counts.add(results)
			a.console.CountEvents(len(results))
			return a.printResults(results)
		}, bad.add)
	})
	if !a.json && (err == nil || counts.total() > 0) {
		a.console.Say("%s.", counts)
	}
	return cmp.Or(err, bad.err(counts.total()))
}

// printResults prints a batch in one write, and leaves the progress line running.
func (a *app) printResults(results []event.IngestResult) error {
	var lines bytes.Buffer
	for _, r := range results {
		if a.json {
			_ = printable.WriteJSON(&lines, r) // Strings always encode, and a buffer takes them.
			continue
		}
		line := fmt.Sprintf("%-9s  %s %s", r.Disposition, r.Event.Source, r.Event.ID)
		if r.Disposition == event.Dropped {
			line += "  (" + invalidEnvelope + ")"
		}
		fmt.Fprintln(&lines, strings.TrimRight(printable.Line(line), " "))
	}
	_, err := lines.WriteTo(a.stdout)
	return err
}

const invalidEnvelope = "invalid_envelope: an id or key is empty, or over 512 bytes"

// A tally counts the results of Ingest.
type tally map[event.Disposition]int

func (t tally) add(results []event.IngestResult) {
	for _, r := range results {
		t[r.Disposition]++
	}
}

func (t tally) total() int { return t[event.Accepted] + t[event.Duplicate] + t[event.Dropped] }

func (t tally) String() string {
	return fmt.Sprintf("%s: %s accepted, %s, %s invalid", show.Count(t.total(), "event"),
		show.Number(t[event.Accepted]), show.Count(t[event.Duplicate], "duplicate"), show.Number(t[event.Dropped]))
}
