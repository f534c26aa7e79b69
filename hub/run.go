package hub

import (
	"cmp"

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
		task := newTask(t)
		switch t.State {
		case eventlog.Completed, board.Archived:
		case eventlog.Failed:
			r.Failed = append(r.Failed, task)
		case eventlog.Blocked:
			r.Blocked = append(r.Blocked, task)
		default:
			r.Unfinished = append(r.Unfinished, task)
		}
		// A dispatcher's task that has only started is at work no longer than the dispatcher
		// is, even if no line records its end.
		if t.State == eventlog.Started && (t.Source != eventlog.Dispatcher || r.Status == "") {
			atWork = true
		}
	}
	r.State = r.judge(atWork)
	return r
}

func newTask(t *runstate.Task) Task {
	return Task{Source: t.Source, ID: t.ID, Title: t.Title, State: stateName(t.State), TS: t.TS, Reason: t.Reason()}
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
