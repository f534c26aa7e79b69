package hub

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/board"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/runstate"
)

// Runs lists the runs in the log, the one with the latest event last.
func (h Hub) Runs(ctx context.Context) ([]Run, error) {
	var states runstate.Runs
	if err := h.log().Read(ctx, func(e eventlog.Event, _ eventlog.Location) { states.Add(&e) }); err != nil {
		return nil, err
	}
	if err := board.ReadCards(ctx, h.cardsPath(), states.AddCard); err != nil {
		return nil, err
	}
	runs := make([]Run, len(states.All))
	for i, r := range states.All {
		runs[i] = newRun(r)
	}
	slices.SortStableFunc(runs, func(a, b Run) int { return cmp.Compare(a.LastTS, b.LastTS) })
	return runs, nil
}

// Show returns a run, and its events by time, with ties in the order of the log.
func (h Hub) Show(ctx context.Context, runID string) (Run, []Event, error) {
	var states runstate.Runs
	timeline, log := []Event{}, h.log()
	err := log.Read(ctx, func(e eventlog.Event, _ eventlog.Location) {
		if e.RunID == runID {
			states.Add(&e)
			timeline = append(timeline, Event(e))
		}
	})
	if err != nil {
		return Run{}, nil, err
	}
	err = board.ReadCards(ctx, h.cardsPath(), func(c board.Card) {
		if c.RunID == runID {
			states.AddCard(c)
		}
	})
	if err != nil {
		return Run{}, nil, err
	}
	run := states.Run(runID)
	if run == nil {
		return Run{}, nil, fmt.Errorf("%w %q: %s has no event of it", ErrUnknownRun, runID, log.Path)
	}
	for i, e := range timeline {
		if task := run.Task(e.Source, e.TaskID); task != nil {
			timeline[i].Title = task.Title
		}
	}
	slices.SortStableFunc(timeline, func(a, b Event) int { return cmp.Compare(a.TS, b.TS) })
	return newRun(run), timeline, nil
}
