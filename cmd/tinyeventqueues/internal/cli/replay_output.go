package cli

import (
	"bufio"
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
	counter *funnel.Counter
	record  funnel.RecordCounter
	page    *report.Report  // nil without --html
	endings journal.Endings // the outcomes that the input's journals record; nil until one is read

	// Under --json, outcomes are printed in input order, so one that comes early waits here.
	early   map[int]*event.Outcome
	printed int
	out     *bufio.Writer
}

func (r *replayer) newPlainReplay(cfg config.Config) (replayOutput, error) {
	p := &plainReplay{
		replayer: r, counter: funnel.NewCounter(cfg.Attention), record: funnel.RecordCounter{},
		early: map[int]*event.Outcome{}, out: bufio.NewWriter(r.stdout),
	}
	if r.html != "" {
		p.page = report.New()
	}
	r.source.OnJournal = func() journal.Endings {
		if p.endings == nil {
			p.endings = journal.Endings{}
		}
		return p.endings
	}
	only, err := pipeline.NewReplayer(cfg, pipeline.ReplayOptions{OnEvent: p.onEvent, OnTurn: p.onTurn})
	r.pipelines = append(r.pipelines, only)
	return p, err
}

func (p *plainReplay) addArrival(index int, e event.Event) {
	if p.page != nil {
		// The page shows an event as the pipeline reads it.
		p.page.AddArrival(index, new(normalize.Unwrap(e, p.source.Request.Mapping)))
	}
}

func (p *plainReplay) onEvent(index int, e pipeline.ReplayedEvent) error {
	p.counter.AddEvent(e)
	recorded := p.recordedEnding(e.Outcome)
	if p.endings != nil {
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
		if err := printable.WriteJSON(p.out, p.early[p.printed]); err != nil {
			return err
		}
		delete(p.early, p.printed)
	}
	return nil
}

// recordedEnding returns what a journal says of the event that has the outcome o.
func (p *plainReplay) recordedEnding(o *event.Outcome) journal.Ending {
	// A journal has the arrival of a second copy, but only the outcome of the first.
	if p.endings != nil && o.Disposition == event.Duplicate {
		return journal.Ending{Disposition: event.Duplicate, Reason: event.ReasonDuplicate}
	}
	return p.endings[o.Event]
}

func (p *plainReplay) onTurn(atMS uint64, turn event.Turn) error {
	p.counter.AddTurn(&turn)
	if p.page != nil {
		p.page.AddTurn(atMS)
	}
	if p.turnsOut != nil {
		return writeTurn(p.turnsOut, turn)
	}
	return nil
}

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
