package cli

import (
	"bufio"
	"context"
	"errors"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/funnel"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/report"
	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/internal/printable"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/journal"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/normalize"
)

// A plainReplay replays one configuration. It prints the funnel, or each outcome under
// --json, and writes the page that --html names.
type plainReplay struct {
	*replayer
	pipeline *pipeline.Replayer
	counter  *funnel.Counter
	record   funnel.RecordCounter
	page     *report.Report // nil without --html
	mapping  []config.Mapping

	// Under --json, outcomes are printed in input order, so one that comes early waits here.
	early   map[int]*event.Outcome
	printed int
	out     *bufio.Writer
}

func (r *replayer) newPlainReplay(cfg config.Config) (_ replayRun, err error) {
	p := &plainReplay{
		replayer: r, mapping: cfg.Attention.Composio, counter: funnel.NewCounter(cfg.Attention), record: funnel.RecordCounter{},
		early: map[int]*event.Outcome{}, out: bufio.NewWriter(r.stdout),
	}
	if r.html != "" {
		p.page = report.New()
	}
	p.pipeline, err = pipeline.NewReplayer(cfg, pipeline.ReplayOptions{OnEvent: p.onEvent, OnTurn: p.onTurn})
	return p, err
}

func (p *plainReplay) add(ctx context.Context, index int, e event.Event) error {
	if p.page != nil {
		// The page shows an event as the pipeline reads it.
		p.page.AddArrival(index, new(normalize.Unwrap(e, p.mapping)))
	}
	return p.pipeline.Add(ctx, e)
}

func (p *plainReplay) onEvent(index int, e pipeline.ReplayedEvent) error {
	p.counter.AddEvent(e)
	recorded := p.recordedEnding(e.Outcome)
	if p.journals > 0 {
		p.record.Add(recorded.Disposition, e.Outcome.Disposition)
	}
	if p.page != nil {
		p.page.AddOutcome(index, e, recorded)
	}
	if !p.json {
		return nil
	}
	p.early[index] = e.Outcome
	for ; p.early[p.printed] != nil; p.printed++ {
		if err := printable.NewEncoder(p.out).Encode(p.early[p.printed]); err != nil {
			return err
		}
		delete(p.early, p.printed)
	}
	return nil
}

// recordedEnding returns what a journal says of the event that has the outcome o.
func (p *plainReplay) recordedEnding(o *event.Outcome) journal.Ending {
	// A journal has the arrival of a second copy, but only the outcome of the first.
	if p.journals > 0 && o.Disposition == event.Duplicate {
		return journal.Ending{Disposition: event.Duplicate, Reason: event.ReasonDuplicate}
	}
	return p.endings[o.Event]
}

func (p *plainReplay) onTurn(atMS uint64, turn event.Turn) error {
	p.counter.AddTurn(&turn)
	if p.page != nil {
		p.page.AddTurn(atMS)
	}
	if p.turnFile != nil {
		return p.turnFile.write(turn)
	}
	return nil
}

func (p *plainReplay) finish(ctx context.Context) error { return p.pipeline.Finish(ctx) }

func (p *plainReplay) printResult() error {
	summary, record := p.counter.Summary(), p.record.Counts()
	var pageErr error
	if p.page != nil {
		pageErr = p.writeReport(p.page, summary, record)
	}
	if p.turns == toStdout {
		return pageErr
	}
	if p.json {
		if len(record) > 0 {
			p.console.Say("These outcomes are a replay's. Without --json, replay also shows what really happened.")
		}
		return errors.Join(pageErr, p.out.Flush())
	}
	return errors.Join(pageErr, p.print(nil, func(page *show.Page) {
		page.Funnel(summary)
		page.Record(record)
	}))
}

func (p *plainReplay) feedback(ctx context.Context, atMS uint64, label event.Feedback) (known bool, err error) {
	return p.pipeline.Feedback(ctx, atMS, label)
}
