package cli

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/input"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/journal"
)

// A replayer is the replay command.
type replayer struct {
	*app
	input    inputFlags
	against  []string
	html     string
	turns    string
	labels   string
	interval time.Duration

	turnFile *turnFile // nil without --turns
	feedback replayFeedback
	paths    []string
	journals int             // how many of the paths read so far were journals
	endings  journal.Endings // the outcomes that those journals record
}

// A replayRun takes the input as it is read, and keeps only what its output needs.
type replayRun interface {
	add(ctx context.Context, index int, e event.Event) error
	feedback(ctx context.Context, atMS uint64, label event.Feedback) (known bool, err error)
	// finish runs the virtual clock until every event has its outcome.
	finish(ctx context.Context) error
	printResult() error
}

func (a *app) replayCommand() *cobra.Command {
	r := &replayer{app: a, endings: journal.Endings{}}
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
  tinyeventqueues replay events.jsonl --turns - | jq -r .summary
  tinyeventqueues replay slack.jsonl --from slack --agent-id U0AGENT --html report.html`,
		RunE: func(cmd *cobra.Command, paths []string) error { return r.run(cmd.Context(), paths) },
	}
	r.input.register(cmd)
	cmd.Flags().StringArrayVar(&r.against, "against", nil, "show what changes with this configuration `FILE` in place of the one of its kind; repeatable")
	cmd.Flags().StringVar(&r.html, "html", "", "also write a self-contained report to this `FILE`")
	cmd.Flags().StringVar(&r.turns, "turns", "", "also write each turn to this `FILE`, as a line of JSON; - prints them in place of the funnel")
	cmd.Flags().StringVar(&r.labels, "feedback", "", "learn from the labels in this `FILE`, each at its at_ms")
	cmd.Flags().DurationVar(&r.interval, "interval", time.Second, "the time between payloads, which carry no time of receipt")
	return cmd
}

func (r *replayer) run(ctx context.Context, paths []string) (err error) {
	if err := r.checkUsage(paths); err != nil {
		return err
	}
	reader, cfg, err := r.reader(&r.input)
	if err != nil {
		return err
	}
	r.paths, err = r.liveInput(paths)
	if err != nil {
		return err
	}
	if r.labels != "" {
		r.feedback.waiting, err = input.ReadFeedback(r.labels)
		if err != nil {
			return err
		}
	}
	start := r.newPlainReplay
	if len(r.against) > 0 {
		start = r.newComparedReplay
	}
	run, err := start(cfg)
	if err != nil {
		return err
	}
	if r.turns != "" {
		r.turnFile, err = r.createTurnFile()
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, r.turnFile.close()) }()
	}

	bad := badLines{console: r.console}
	events, err := r.feed(ctx, reader, run, &bad)
	incomplete := bad.err(events)
	if err != nil || incomplete != nil && events == 0 {
		return cmp.Or(err, incomplete)
	}
	if events == 0 {
		r.console.Say("warning: the input holds no events")
	}
	r.feedback.warn(r.console)
	return cmp.Or(run.printResult(), incomplete)
}

func (r *replayer) checkUsage(paths []string) error {
	switch {
	case len(paths) == 0:
		return usagef("replay needs a FILE, or - for standard input")
	case r.interval < 0:
		return usagef("--interval must not be negative")
	case r.html != "" && len(r.against) > 0:
		return usagef("--html shows one configuration, so it cannot go with --against")
	case r.html != "" && !mayHoldAPage(r.html):
		return usagef("--html would overwrite %s with a web page; name an .html file", r.html)
	}
	return r.checkTurnsUsage()
}

// feed passes the input to run, one event at a time, and returns how many there were.
func (r *replayer) feed(ctx context.Context, reader *input.Reader, run replayRun, bad *badLines) (events int, err error) {
	// Starting on the hour keeps payloads in step with cadences from run to run.
	next := time.Now().Truncate(time.Hour).UnixMilli() - r.interval.Milliseconds()
	reader.Now = func() int64 {
		next += r.interval.Milliseconds()
		return next
	}
	if len(r.against) == 0 {
		reader.OnJournal = func() journal.Endings {
			r.journals++
			return r.endings
		}
	}
	// Outcomes or turns on a terminal are progress enough.
	progress := new(atomic.Uint64)
	if !r.json && r.turns != toStdout || !show.IsTerminal(r.stdout) {
		var stop func()
		progress, stop = r.console.Progress("Replaying")
		defer stop()
	}
	for e, err := range reader.Events(ctx, r.paths) {
		if errors.As(err, new(*input.BadLine)) {
			bad.add(err)
			continue
		}
		if err == nil {
			err = r.feedback.giveBefore(ctx, run, e.ReceivedAtMS)
		}
		if err == nil {
			err = run.add(ctx, events, e)
		}
		if err != nil {
			return events, err
		}
		events++
		progress.Add(1)
	}
	if err := r.feedback.giveBefore(ctx, run, math.MaxUint64); err != nil {
		return events, err
	}
	return events, run.finish(ctx)
}
