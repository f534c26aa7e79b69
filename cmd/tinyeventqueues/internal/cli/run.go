package cli

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/input"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/open"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// The values of --until, which say how long run goes on after its input has ended.
const (
	untilIdle   = "idle"
	untilEmpty  = "empty"
	untilSignal = "signal"
)

// storeWait is how long run keeps trying a store that fails.
const storeWait = time.Minute

// A runner is the run command.
type runner struct {
	*app
	input          inputFlags
	host           hostFlags
	journal, until string
	counts         tally
}

func (a *app) runCommand() *cobra.Command {
	r := &runner{app: a, counts: tally{}}
	cmd := &cobra.Command{
		Use:   "run [FILE...]",
		Short: "Run the live pipeline, and print its turns or hand them to an agent",
		Long: `Run the live pipeline on events or payloads from each FILE, or from standard
input, and print each turn as a line of JSON.

With --exec, start PROGRAM for each turn, with the turn on its standard input.
Exit code 0 accepts the turn, and 65 rejects it. 75 says that the agent is busy:
the turn waits, at no cost. Any other code is a failure, and the turn is retried.
With --deliver-url, post each turn to that URL instead.

When the input ends, run finishes debounces, deliveries and retries. What waits
for a cadence or a digest stays in the store, unless --until says otherwise. So
do the turns of an agent that is down for 90 seconds, and run then fails. On
Ctrl-C, turns in flight get 30 seconds to finish.`,
		Example: `  tinyeventqueues run events.jsonl --storage memory:
  tinyeventqueues run --from slack --agent-id U0AGENT --exec ./agent --journal journal/ < slack.jsonl
  tinyeventqueues run --until signal --exec python3 --arg agent.py < /dev/null`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, paths []string) error { return r.run(cmd.Context(), paths) },
	}
	r.input.register(cmd)
	r.host.register(cmd)
	cmd.Flags().StringVar(&r.journal, "journal", "", journalUsage)
	cmd.Flags().StringVar(&r.until, "until", untilIdle, "`WHEN` to end after the input does: idle, empty (nothing is pending) or signal")
	complete(cmd, "until", untilIdle, untilEmpty, untilSignal)
	return cmd
}

func (r *runner) run(signalled context.Context, paths []string) error {
	if !slices.Contains([]string{untilIdle, untilEmpty, untilSignal}, r.until) {
		return usagef("--until must be idle, empty or signal")
	}
	signalled, stopSignals := endingAtHangUp(signalled)
	defer stopSignals()
	bad := &badLines{}
	err := r.withHost(signalled, &r.host, func(ctx context.Context, host pipeline.Host) error {
		return r.deliver(ctx, host, paths, bad)
	})
	if signalled.Err() != nil && err == nil {
		r.console.Say("Stopped after %s.", r.counts)
	}
	return cmp.Or(err, bad.err(r.counts.total()))
}

// deliver runs the pipeline on the input, until the end that --until names or a signal.
func (r *runner) deliver(ctx context.Context, host pipeline.Host, paths []string, bad *badLines) error {
	reader, cfg, err := r.reader(&r.input, paths)
	if err != nil {
		return err
	}
	*bad = badLines{console: r.console, endless: slices.Contains(reader.Paths, input.Stdin)}
	options := pipeline.Options{Config: &cfg, Watch: open.Files(r.files), Host: host, Journal: r.journal, Logger: r.console.Logger(slog.LevelInfo)}
	return r.withPipeline(ctx, open.MayCreate, options, func(p *pipeline.Pipeline) error {
		reader.Mappings = p.Mappings
		err := reader.Batches(ctx, func(events []event.Event) error { return r.store(ctx, p, events) }, bad.add)
		if err == nil {
			err = r.finish(ctx, p)
		}
		if ctx.Err() != nil && errors.Is(err, context.Canceled) {
			return nil
		}
		return err
	})
}

// store ingests events that have been read, and so must not be lost: it outlasts
// a signal, and waits out a full backlog and a short failure of the store.
func (r *runner) store(ctx context.Context, p *pipeline.Pipeline, events []event.Event) error {
	for start, told := time.Now(), false; ; told = true {
		results, err := p.Ingest(context.WithoutCancel(ctx), events...)
		full := errors.Is(err, pipeline.ErrBacklogFull)
		switch half := len(events) / 2; {
		case err == nil:
			r.count(results)
			return nil
		case full && half > 0:
			if err := r.store(ctx, p, events[:half]); err != nil {
				return err
			}
			return r.store(ctx, p, events[half:])
		case ctx.Err() != nil, errors.Is(err, pipeline.ErrInvalid), !full && time.Since(start) > storeWait:
			return err
		case !told:
			r.console.Say("warning: %v; trying again", err)
		}
		_ = sleep(ctx, time.Second) // A signal cuts this short, and the next try is then the last.
	}
}

func (r *runner) count(results []event.IngestResult) {
	r.counts.add(results)
	for _, result := range results {
		if result.Disposition == event.Dropped {
			r.console.Say("warning: dropped %s %s (%s)", result.Event.Source, result.Event.ID, invalidEnvelope)
		}
	}
}
