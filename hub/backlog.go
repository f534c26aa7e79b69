package hub

import (
	"cmp"
	"context"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/board"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/notified"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/runstate"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/timestamp"
)

// A backlog finds the notices that one call of Notify or Forward has to tell.
//
// Notices go out in order of time, but the log is in order of ingest, and may be too large
// to sort in memory. So a first pass notes only each event's time and location, and the
// events are read again one by one as they are told.
type backlog struct {
	Selection
	policy policy
	log    eventlog.Log
	ledger *notified.Ledger

	runs    runstate.Runs
	entries []entry
	titles  map[string]string          // by the id of a board's task
	blocks  map[string]*runstate.Block // by event id
}

// An entry stands for an event that may be told.
type entry struct {
	micros   int64
	location eventlog.Location
	ordinal  int // its position among the log's events of its kind; see [numberedSources]
}

// load reads the log and the cards. Unless allTasks is set, it follows only the tasks
// that were ever blocked, which is all that a notice of one event needs.
func (b *backlog) load(ctx context.Context, cardsPath string, allTasks bool) error {
	// An ingest that is under way may have logged a block, and not yet saved that it is over.
	unlock, err := b.log.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if !allTasks {
		blocked, err := b.log.BlockedTasks(ctx)
		if err != nil {
			return err
		}
		b.runs.Follows = func(id string) bool { return blocked[id] }
	}

	var numbering numberedSources
	err = b.log.Read(ctx, func(e eventlog.Event, location eventlog.Location) {
		repeatsEnd, ordinal := b.runs.Add(&e), numbering.next(&e)
		if b.selects(e.RunID) && b.policy.wants(&e) && (b.policy.everything || !repeatsEnd) && b.due(eventMark(e.ID)) {
			b.entries = append(b.entries, entry{microsOf(e.TS), location, ordinal})
		}
	})
	if err != nil {
		return err
	}
	slices.SortStableFunc(b.entries, func(x, y entry) int { return cmp.Compare(x.micros, y.micros) })
	b.titles = map[string]string{}
	return board.ReadCards(ctx, cardsPath, func(c board.Card) {
		b.runs.AddCard(c)
		if c.Title != "" {
			b.titles[c.TaskID] = c.Title
		}
	})
}

// microsOf returns a time of the log as a number. One that cannot be read sorts first.
func microsOf(ts string) int64 {
	t, _ := timestamp.Parse(ts)
	return t.UnixMicro()
}

func (b *backlog) selects(runID string) bool { return b.RunID == "" || b.RunID == runID }

// due reports whether the notice with this mark is to be told in this call.
func (b *backlog) due(m notified.Mark) bool { return b.All || !b.ledger.Has(m) }

// each calls tell with the events and the ends of blocks, by time, and then the summaries.
func (b *backlog) each(tell func(pendingNotice) error) error {
	events, err := b.log.OpenReader()
	if err != nil {
		return err
	}
	defer events.Close()
	resolved := b.reviewBlocks()
	for entries := b.entries; len(entries)+len(resolved) > 0; {
		// At the same instant, the end of one block comes before the start of the next.
		if len(entries) == 0 || len(resolved) > 0 && microsOf(resolved[0].ts) <= entries[0].micros {
			err = tell(resolved[0])
			resolved = resolved[1:]
		} else {
			err = b.tellEvent(events, entries[0], tell)
			entries = entries[1:]
		}
		if err != nil {
			return err
		}
	}
	return b.tellSummaries(tell)
}

func (b *backlog) tellEvent(events *eventlog.Reader, at entry, tell func(pendingNotice) error) error {
	e, err := events.Read(at.location)
	if err != nil {
		return err
	}
	block := b.blocks[e.ID]
	if block != nil && !b.policy.everything && (block.Lifted() || block.Repeats()) {
		return nil
	}
	if e.Source == eventlog.Kanban {
		e.Title = b.titles[e.TaskID]
	}
	n := eventNotice(&e, b.runs.Run(e.RunID), block)
	n.oldSource = numberedEventSource(&e, at.ordinal)
	if block != nil && block.Lifted() && !b.ledger.Has(eventMark(e.ID)) {
		n.marks = slices.Insert(n.marks, 0, toldAsOverMark(block))
	}
	return tell(n)
}

func (b *backlog) tellSummaries(tell func(pendingNotice) error) error {
	for i, run := range b.runs.All {
		if !b.policy.summaries || !b.selects(run.ID) {
			continue
		}
		if mark := summaryMark(run); b.due(mark) {
			edition := b.ledger.Edition(mark)
			n := summaryNotice(run, mark, edition)
			n.oldSource = numberedSummarySource(i, edition)
			if err := tell(n); err != nil {
				return err
			}
		}
	}
	return nil
}

// reviewBlocks indexes the blocks, and returns a notice for each task whose last told
// block is over, by time.
func (b *backlog) reviewBlocks() (resolved []pendingNotice) {
	b.blocks = map[string]*runstate.Block{}
	for _, run := range b.runs.All {
		summarized := b.policy.summaries && b.ledger.Has(summaryMark(run))
		for _, task := range run.Tasks {
			var lastTold *runstate.Block
			for _, block := range task.Blocks {
				b.blocks[block.EventID] = block
				if b.ledger.Has(eventMark(block.EventID)) {
					lastTold = block
				}
			}
			if b.selects(run.ID) && lastTold != nil && b.endIsDue(lastTold, summarized && task.State != eventlog.Blocked) {
				resolved = append(resolved, resolvedNotice(run, task, lastTold))
			}
		}
	}
	slices.SortStableFunc(resolved, func(x, y pendingNotice) int { return cmp.Compare(x.ts, y.ts) })
	return resolved
}

// endIsDue reports whether a block that was told now needs a notice of its end. It needs
// none if the reader knows already, from the run's summary or from the event that ended it.
func (b *backlog) endIsDue(block *runstate.Block, summarized bool) bool {
	switch _, endedBy := block.End(); {
	case !block.Lifted(), b.ledger.Has(toldAsOverMark(block)):
		return false
	case b.ledger.Has(resolvedMark(block)):
		return b.All
	default:
		return !summarized && !b.ledger.Has(eventMark(endedBy))
	}
}
