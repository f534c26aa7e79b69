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

// A Run is the state of the tasks that were ingested under one run id.
type Run struct {
	ID string `json:"run_id"`
	// State is "completed" if every task that was not archived completed and the
	// dispatcher, if there is one, ended with success. It is "running" while the
	// dispatcher is at work or a task is on its way, and otherwise "incomplete".
	State string `json:"state"`
	// Status is the dispatcher's last word: running, dry_run, success,
	// partial_success or failed. It is empty without a dispatcher.
	Status  string `json:"run_status,omitempty"`
	FirstTS string `json:"first_ts"`
	LastTS  string `json:"last_ts"`
	Counts  Counts `json:"counts"`
	Blocked []Task `json:"blocked"`
	Failed  []Task `json:"failed"`
	// Unfinished holds the tasks that are running, queued, waiting, in review or parked.
	Unfinished []Task `json:"unfinished"`
}

// Counts counts a run's events, and its tasks by their state.
type Counts struct {
	Events    int `json:"events"`
	Tasks     int `json:"tasks"`
	Completed int `json:"completed"`
	Failed    int `json:"failed"`
	Blocked   int `json:"blocked"`
	Running   int `json:"running"`
	Queued    int `json:"queued"`
	Waiting   int `json:"waiting"`
	InReview  int `json:"review"`
	Parked    int `json:"parked"`
	Archived  int `json:"archived"`
}

// A Task is one that has not completed.
type Task struct {
	Source string `json:"source"`
	ID     string `json:"task_id"`
	Title  string `json:"title,omitempty"` // only a board has titles
	State  string `json:"state"`           // blocked, failed, running, queued, waiting, review or parked
	TS     string `json:"ts"`
	Reason string `json:"reason"` // why it failed or is blocked
}

const (
	stateCompleted  = "completed"
	stateRunning    = "running"
	stateIncomplete = "incomplete"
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

func newRun(state *runstate.Run) Run {
	r := Run{
		ID: state.ID, Status: state.Status, FirstTS: state.FirstTS, LastTS: state.LastTS,
		Counts: Counts{Events: state.Events, Tasks: len(state.Tasks)}, Blocked: []Task{}, Failed: []Task{}, Unfinished: []Task{},
	}
	c := &r.Counts
	counters := map[string]*int{
		eventlog.Completed: &c.Completed, eventlog.Failed: &c.Failed, eventlog.Blocked: &c.Blocked, eventlog.Parked: &c.Parked,
		board.Queued: &c.Queued, board.Waiting: &c.Waiting, board.InReview: &c.InReview, board.Archived: &c.Archived,
	}
	atWork := r.Status == runstate.Running
	for _, t := range state.Tasks {
		*cmp.Or(counters[t.State], &c.Running)++
		task := Task{Source: t.Source, ID: t.ID, Title: t.Title, State: stateName(t.State), TS: t.TS, Reason: t.Reason()}
		switch t.State {
		case eventlog.Completed, board.Archived:
		case eventlog.Failed:
			r.Failed = append(r.Failed, task)
		case eventlog.Blocked:
			r.Blocked = append(r.Blocked, task)
		default:
			r.Unfinished = append(r.Unfinished, task)
		}
		// A dispatcher's tasks end with it, even if it never says so.
		if t.State == eventlog.Started && (t.Source != eventlog.Dispatcher || r.Status == "") {
			atWork = true
		}
	}
	r.State = r.judge(atWork)
	return r
}

// judge returns the run's state, given whether its dispatcher or a worker is at work.
func (r Run) judge(atWork bool) string {
	c := r.Counts
	// A task that waits may be waiting for one that is stuck, and then nothing will move.
	stuck := c.Blocked+c.Parked > 0
	switch {
	case atWork, c.Queued+c.InReview > 0, c.Waiting > 0 && !stuck:
		return stateRunning
	case c.Completed+c.Archived < c.Tasks, c.Archived > 0 && c.Completed == 0, r.Status != "" && r.Status != "success":
		return stateIncomplete
	}
	return stateCompleted
}

// stateName returns the name that users see for a task's state.
func stateName(state string) string {
	if state == eventlog.Started {
		return stateRunning
	}
	return state
}
