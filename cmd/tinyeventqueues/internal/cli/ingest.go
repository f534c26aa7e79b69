package cli

import (
	"bytes"
	"cmp"
	"context"
	"sync/atomic"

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
		RunE: func(cmd *cobra.Command, paths []string) error { return a.ingest(cmd.Context(), &flags, paths) },
	}
	flags.register(cmd)
	return cmd
}

func (a *app) ingest(ctx context.Context, flags *inputFlags, paths []string) error {
	reader, cfg, err := a.reader(flags)
	if err != nil {
		return err
	}
	if paths, err = a.liveInput(paths); err != nil {
		return err
	}
	bad, counts := badLines{console: a.console}, tally{}
	err = a.withPipeline(ctx, open.MayCreate, pipeline.Options{Config: &cfg}, func(p *pipeline.Pipeline) error {
		// Results on a terminal are progress enough.
		progress := new(atomic.Uint64)
		if !show.IsTerminal(a.stdout) {
			var stop func()
			progress, stop = a.console.Progress("Storing")
			defer stop()
		}
		return reader.Batches(ctx, paths, func(events []event.Event) error {
			results, err := p.Ingest(context.WithoutCancel(ctx), events...)
			if err != nil {
				return err
			}
			counts.add(results)
			progress.Add(uint64(len(results)))
			return a.printResults(results)
		}, bad.add)
	})
	if !a.json && (err == nil || counts.total() > 0) {
		a.console.Say("%s.", counts)
	}
	return cmp.Or(err, bad.err(counts.total()))
}

func (a *app) printResults(results []event.IngestResult) error {
	if !a.json {
		return a.print(nil, func(p *show.Page) {
			for _, r := range results {
				note := ""
				if r.Disposition == event.Dropped {
					note = "  (" + invalidEnvelope + ")"
				}
				p.Line("%-9s  %s %s%s", r.Disposition, r.Event.Source, r.Event.ID, note)
			}
		})
	}
	var lines bytes.Buffer
	encoder := printable.NewEncoder(&lines)
	for _, r := range results {
		if err := encoder.Encode(r); err != nil {
			return err
		}
	}
	_, err := lines.WriteTo(a.stdout)
	return err
}
