package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/funnel"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/input"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/internal/printable"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

type replayer struct {
	*app
	input    inputFlags
	against  []string
	html     string
	interval time.Duration
}

func (a *app) replayCommand() *cobra.Command {
	r := &replayer{app: a}
	cmd := &cobra.Command{
		Use:   "replay FILE...",
		Short: "Try the configuration on recorded events, in memory",
		Long: `Run events through the real pipeline in memory, on a clock that follows their
received_at_ms, and show what became of them. The host accepts each turn at once
and classifies nothing. No store is touched.

FILE holds events or payloads, or is a journal's folder, or is - for standard
input. With --json, print one outcome for each event, in input order.`,
		Example: `  tinyeventqueues replay events.jsonl
  tinyeventqueues replay journal/ --against new-pipeline.json
  tinyeventqueues replay slack.jsonl --from slack --agent-id U0AGENT --html report.html`,
		RunE: func(cmd *cobra.Command, paths []string) error { return r.run(cmd.Context(), paths) },
	}
	r.input.register(cmd)
	cmd.Flags().StringArrayVar(&r.against, "against", nil, "show what changes with this configuration `FILE` in place of the one of its kind; repeatable")
	cmd.Flags().StringVar(&r.html, "html", "", "also write a self-contained report to this `FILE`")
	cmd.Flags().DurationVar(&r.interval, "interval", time.Second, "the time between payloads, which carry no time of receipt")
	return cmd
}

func (r *replayer) run(ctx context.Context, paths []string) error {
	if err := r.checkUsage(paths); err != nil {
		return err
	}
	reader, cfg, err := r.reader(&r.input)
	if err != nil {
		return err
	}
	other := cfg
	if len(r.against) > 0 {
		if other, err = r.config(r.against...); err != nil {
			return err
		}
	}

	bad := badLines{console: r.console}
	events, err := r.read(ctx, reader, paths, &bad)
	incomplete := bad.err(len(events))
	if err != nil || incomplete != nil && len(events) == 0 {
		return cmp.Or(err, incomplete)
	}
	if len(events) == 0 {
		r.console.Say("warning: the input holds no events")
	}
	replayed, err := r.replay(ctx, cfg, events)
	switch {
	case err != nil:
	case len(r.against) > 0:
		err = r.compare(ctx, other, events, replayed)
	case r.html != "":
		err = errors.Join(r.writeReport(paths, events, replayed), r.printReplay(replayed))
	default:
		err = r.printReplay(replayed)
	}
	return cmp.Or(err, incomplete)
}

func (r *replayer) checkUsage(paths []string) error {
	switch {
	case len(paths) == 0:
		return usagef("replay needs a FILE, or - for standard input")
	case r.interval < 0:
		return usagef("--interval must not be negative")
	case r.html != "" && len(r.against) > 0:
		return usagef("--html shows one configuration, so it cannot go with --against")
	case r.html != "" && !suitsAPage(r.html):
		return usagef("--html would overwrite %s with a web page; name an .html file", r.html)
	}
	return nil
}

func (r *replayer) read(ctx context.Context, reader *input.Reader, paths []string, bad *badLines) ([]event.Event, error) {
	// Starting on the hour keeps payloads in step with cadences from run to run.
	next := time.Now().Truncate(time.Hour).UnixMilli() - r.interval.Milliseconds()
	reader.Now = func() int64 {
		next += r.interval.Milliseconds()
		return next
	}
	count, stop := r.console.Progress("Reading")
	defer stop()
	var events []event.Event
	for e, err := range reader.Events(ctx, paths) {
		switch {
		case err == nil:
			events = append(events, e)
			count.Add(1)
		case errors.As(err, new(*input.BadLine)):
			bad.add(err)
		default:
			return nil, err
		}
	}
	return events, nil
}

func (r *replayer) replay(ctx context.Context, cfg config.Config, events []event.Event) (pipeline.Replayed, error) {
	count, stop := r.console.Progress("Replaying")
	defer stop()
	return pipeline.Replay(ctx, cfg, func(yield func(event.Event) bool) {
		for i := 0; i < len(events) && yield(events[i]); i++ {
			count.Add(1)
		}
	})
}

func (r *replayer) compare(ctx context.Context, other config.Config, events []event.Event, before pipeline.Replayed) error {
	after, err := r.replay(ctx, other, events)
	if err != nil {
		return err
	}
	c := funnel.Compare(before, after)
	return r.print(c, func(p *show.Page) { p.Comparison(c, events) })
}

func (r *replayer) printReplay(replayed pipeline.Replayed) error {
	if !r.json {
		return r.print(nil, func(p *show.Page) { p.Funnel(funnel.Summarize(replayed)) })
	}
	out := bufio.NewWriter(r.stdout)
	encoder := printable.NewEncoder(out)
	for _, e := range replayed.Events {
		if err := encoder.Encode(e.Outcome); err != nil {
			return err
		}
	}
	return out.Flush()
}
