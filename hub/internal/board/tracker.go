package board

import (
	"cmp"
	"context"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"
)

// A Scope says which board an ingest reads, for which run, and which part of it.
type Scope struct {
	Board, RunID string
	Tasks        []string // empty for all
	Since, Until string   // each may be empty
}

// A Tracker works out the cards of one ingest. Tell it of the board's rows in order, and
// of its tasks and the log's events in any order. Then call Save.
type Tracker struct {
	scope Scope
	tasks map[string]*task
	order []*task
}

// A task is all that an ingest has learned of one task.
type task struct {
	history
	id, title, status string
	createdTS         string
	onBoard           bool
	inScopeTS         string // of its latest move within the scope's times
	hasLaterRows      bool   // at or after the scope's end

	// known is what was recorded before: a card for each run that has the task. One that
	// only the log knows has no Board.
	known []knownCard
}

type knownCard struct {
	Card
	saved bool // the file has it as it is here
}

// NewTracker returns a tracker that knows no task.
func NewTracker(scope Scope) *Tracker { return &Tracker{scope: scope, tasks: map[string]*task{}} }

// task returns the task with an id. One that the scope leaves out is not kept.
func (t *Tracker) task(id string) *task {
	found := t.tasks[id]
	if found == nil {
		found = &task{id: id}
		if len(t.scope.Tasks) == 0 || slices.Contains(t.scope.Tasks, id) {
			t.tasks[id] = found
			t.order = append(t.order, found)
		}
	}
	return found
}

// AddMove takes the board's next row.
func (t *Tracker) AddMove(m *Move) {
	task := t.task(m.TaskID)
	task.onBoard = true
	if t.scope.Until != "" && m.TS >= t.scope.Until {
		task.hasLaterRows = true
		return
	}
	// Archiving an old task does not make it a part of today's run.
	if task.apply(m) && m.TS >= t.scope.Since && m.Kind != "archived" {
		task.inScopeTS = m.TS
	}
}

// AddTask takes a row of the board's tasks table.
func (t *Tracker) AddTask(id, title, status, createdTS string) {
	task := t.task(id)
	task.onBoard = true
	task.title, task.status, task.createdTS = eventlog.Clip(title), status, createdTS
}

// AddLogged takes an event that is in the log.
func (t *Tracker) AddLogged(e *eventlog.Event) {
	if e.Source != eventlog.Kanban || e.TaskID == "" {
		return
	}
	if card := t.task(e.TaskID).cardIn(e.RunID); e.TS >= card.TS {
		card.State, card.TS = e.Type, e.TS
	}
}

// cardIn returns what is known of the task in a run, and makes it a task of that run.
func (t *task) cardIn(runID string) *knownCard {
	i := slices.IndexFunc(t.known, func(c knownCard) bool { return c.RunID == runID })
	if i < 0 {
		i = len(t.known)
		t.known = append(t.known, knownCard{Card: Card{RunID: runID, TaskID: t.id}})
	}
	return &t.known[i]
}

// Save appends the cards that have changed to the file at path.
func (t *Tracker) Save(ctx context.Context, path string) error {
	err := ReadCards(ctx, path, func(c Card) {
		known := t.task(c.TaskID).cardIn(c.RunID)
		known.saved = c.TS >= known.TS
		if !known.saved { // The log is ahead, as after an ingest that was killed.
			c.State, c.TS = known.State, known.TS
		}
		known.Card = c
	})
	if err != nil {
		return err
	}
	return appendCards(ctx, path, func(yield func(Card) bool) {
		for _, task := range t.order {
			if t.joinsRun(task) {
				task.cardIn(t.scope.RunID)
			}
			for _, known := range task.known {
				card, ok := t.update(task, known.Card)
				if changed := !known.saved || card != known.Card; ok && changed && !yield(card) {
					return
				}
			}
		}
	})
}

// joinsRun reports whether this ingest makes a task part of the scope's run, although the
// log may have no event of it there, as for a task that is only queued. A move counts for
// the first run that ingests it, as an event does.
func (t *Tracker) joinsRun(task *task) bool {
	switch {
	case !task.onBoard:
		return false
	case task.state != "":
		taken := slices.ContainsFunc(task.known, func(c knownCard) bool { return c.TS >= task.inScopeTS })
		return len(t.scope.Tasks) > 0 || task.inScopeTS != "" && !taken
	case task.hasLaterRows:
		return false
	}
	// The task has no row in task_events, perhaps because the board deletes those of old
	// tasks that are finished.
	unfinished := task.status != "done" && task.status != "archived"
	inScope := task.createdTS >= t.scope.Since && (t.scope.Until == "" || task.createdTS < t.scope.Until)
	return len(t.scope.Tasks) > 0 || unfinished && inScope && len(task.known) == 0
}

// update returns a card as it is now, or false if this ingest cannot tell.
func (t *Tracker) update(task *task, card Card) (Card, bool) {
	now := task.history
	switch {
	case task.hasLaterRows:
		// The state at the scope's end is for this run alone, and replaces none that is newer.
		if card.RunID != t.scope.RunID || now.state == "" || card.TS > now.ts {
			return card, false
		}
	case task.onBoard:
		now.state = cmp.Or(now.state, card.State, Waiting)
		if task.state == "" {
			now.blockRow = card.LiftedRow + 1
		}
		now.applyStatus(task.status)
	case card.Board == t.scope.Board: // The task has been deleted.
		now.state = card.State
		now.applyStatus("archived")
	default:
		return card, false
	}
	card.Board, card.Title, card.State = t.scope.Board, cmp.Or(task.title, card.Title), now.state
	card.TS = cmp.Or(max(card.TS, now.ts), task.createdTS)
	card.LiftedRow = max(card.LiftedRow, now.liftedRow())
	return card, true
}
