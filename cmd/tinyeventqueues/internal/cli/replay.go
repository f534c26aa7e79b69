package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/input"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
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

	source    *input.Reader
	pipelines []*pipeline.Replayer // one, or two under --against
	turnsOut  io.Writer            // nil without --turns

	waiting []eventjson.TimedFeedback // the labels that are yet to be given, by time
	unknown []event.Ref               // events that were not known when their label came
}

// A replayOutput follows a replay as it runs, and keeps only what it will print.
type replayOutput interface {
	addArrival(index int, e event.Event)
	printResult() error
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
  tinyeventqueues replay events.jsonl --turns - | jq -r .summary
  tinyeventqueues replay slack.jsonl --from slack --agent-id U0AGENT --html report.html`,
		Args: cobra.ArbitraryArgs,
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
	var cfg config.Config
	r.source, cfg, err = r.reader(&r.input, paths)
	if err != nil {
		return err
	}
	if r.labels != "" {
		r.waiting, err = input.ReadFeedback(r.labels)
		if err != nil {
			return err
		}
		if len(r.waiting) == 0 {
			r.console.Say("warning: %s holds no labels", r.labels)
		}
	}
	start := r.newPlainReplay
	if len(r.against) > 0 {
		start = r.newComparedReplay
	}
	output, err := start(cfg)
	if err != nil {
		return err
	}
	if r.turns == toStdout {
		r.turnsOut = r.stdout
	} else if r.turns != "" {
		file, createErr := createPrivate(r.turns)
		if createErr != nil {
			return createErr
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		r.turnsOut = file
	}

	bad := badLines{console: r.console}
	events, err := r.feed(ctx, output, &bad)
	incomplete := bad.err(events)
	if err != nil || incomplete != nil && events == 0 {
		return cmp.Or(err, incomplete)
	}
	if events == 0 {
		r.console.Say("warning: the input holds no events")
	}
	if len(r.unknown) > 0 {
		r.console.Say("warning: %s left out, the first for %s %s: at its at_ms, the event had not arrived or was no longer recent",
			show.Count(len(r.unknown), "label"), r.unknown[0].Source, r.unknown[0].ID)
	}
	return cmp.Or(output.printResult(), incomplete)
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
	case r.turns == "":
	case len(r.against) > 0:
		return usagef("--turns writes the turns of one configuration, so it cannot go with --against")
	case r.turns == toStdout && r.json:
		return usagef("--turns - and --json would both write to standard output; give --turns a FILE")
	case r.html != "" && filepath.Clean(r.turns) == filepath.Clean(r.html):
		return usagef("--turns and --html both name %s", r.turns)
	case r.turns != toStdout && holdsOtherThanTurns(r.turns):
		return usagef("--turns would overwrite %s, which does not hold turns; name a new file", r.turns)
	}
	return nil
}

// feed passes the input to the pipelines, one event at a time, and then runs their clocks
// until every event has its outcome. It returns how many events there were.
func (r *replayer) feed(ctx context.Context, output replayOutput, bad *badLines) (events int, err error) {
	// Starting on the hour keeps payloads in step with cadences from run to run.
	next := time.Now().Truncate(time.Hour).UnixMilli() - r.interval.Milliseconds()
	r.source.Now = func() int64 {
		next += r.interval.Milliseconds()
		return next
	}
	// Outcomes or turns on a terminal are progress enough.
	if !r.json && r.turns != toStdout || !show.IsTerminal(r.stdout) {
		r.console.Progress("Replaying")
	}
	for e, err := range r.source.Events(ctx) {
		if errors.As(err, new(*input.BadLine)) {
			bad.add(err)
			continue
		}
		if err != nil {
			return events, err
		}
		output.addArrival(events, e)
		if err := r.advance(ctx, e.ReceivedAtMS, func(p *pipeline.Replayer) error { return p.Add(ctx, e) }); err != nil {
			return events, err
		}
		events++
		r.console.CountEvents(1)
	}
	return events, r.advance(ctx, math.MaxUint64, func(p *pipeline.Replayer) error { return p.Finish(ctx) })
}

// advance gives each pipeline the labels whose time is before endMS, and then takes a step
// on it. So a label comes after any event of the same millisecond, which it may be about.
func (r *replayer) advance(ctx context.Context, endMS uint64, step func(*pipeline.Replayer) error) (err error) {
	for ; len(r.waiting) > 0 && r.waiting[0].AtMS < endMS; r.waiting = r.waiting[1:] {
		label, known := r.waiting[0], false
		for _, p := range r.pipelines {
			if known, err = p.Feedback(ctx, label.AtMS, event.Feedback{Event: label.Event, Important: label.Important}); err != nil {
				return err
			}
		}
		if !known {
			r.unknown = append(r.unknown, label.Event)
		}
	}
	for _, p := range r.pipelines {
		if err := step(p); err != nil {
			return err
		}
	}
	return nil
}
