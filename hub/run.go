package hub

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/runstate"
)

// A Run is the state of the tasks that were ingested under one run id.
type Run struct {
	ID string `json:"run_id"`
	// State is "completed" if every task completed and the dispatcher, if there
	// is one, ended with success. It is "running" while the dispatcher or a task
	// is at work, and otherwise "incomplete".
	State string `json:"state"`
	// Status is the dispatcher's last word: running, dry_run, success,
	// partial_success or failed. It is empty without a dispatcher.
	Status  string `json:"run_status,omitempty"`
	FirstTS string `json:"first_ts"`
	LastTS  string `json:"last_ts"`
	Counts  Counts `json:"counts"`
	Blocked []Task `json:"blocked"`
	Failed  []Task `json:"failed"`
}

// Counts counts a run's events, and its tasks by their latest state.
type Counts struct {
	Events    int `json:"events"`
	Tasks     int `json:"tasks"`
	Completed int `json:"completed"`
	Failed    int `json:"failed"`
	Blocked   int `json:"blocked"`
	Running   int `json:"running"`
}

// A Task is one that failed or is blocked.
type Task struct {
	Source string `json:"source"`
	ID     string `json:"task_id"`
	TS     string `json:"ts"`
	Reason string `json:"reason"`
}

const (
	stateCompleted  = "completed"
	stateRunning    = "running"
	stateIncomplete = "incomplete"
)

// Runs lists the runs in the log, the one with the latest event last.
func (h Hub) Runs(ctx context.Context) ([]Run, error) {
	var tallies runstate.Runs
	if err := h.log().Read(ctx, func(e eventlog.Event) { tallies.Add(&e) }); err != nil {
		return nil, err
	}
	runs := make([]Run, len(tallies.All))
	for i, r := range tallies.All {
		runs[i] = newRun(r)
	}
	slices.SortStableFunc(runs, func(a, b Run) int { return cmp.Compare(a.LastTS, b.LastTS) })
	return runs, nil
}

// Show returns a run, and its events by time, with ties in the order of the log.
func (h Hub) Show(ctx context.Context, runID string) (Run, []Event, error) {
	var (
		tallies  runstate.Runs
		timeline []Event
	)
	log := h.log()
	err := log.Read(ctx, func(e eventlog.Event) {
		if e.RunID == runID {
			tallies.Add(&e)
			timeline = append(timeline, Event(e))
		}
	})
	if err != nil {
		return Run{}, nil, err
	}
	if timeline == nil {
		return Run{}, nil, fmt.Errorf("%w %q: %s has no event of it", ErrUnknownRun, runID, log.Path)
	}
	slices.SortStableFunc(timeline, func(a, b Event) int { return cmp.Compare(a.TS, b.TS) })
	return newRun(tallies.All[0]), timeline, nil
}

func newRun(t *runstate.Run) Run {
	r := Run{
		ID: t.ID, State: stateIncomplete, Status: t.Status, FirstTS: t.FirstTS, LastTS: t.LastTS,
		Counts: Counts{Events: t.Events, Tasks: len(t.Tasks)}, Blocked: []Task{}, Failed: []Task{},
	}
	atWork := t.Status == runstate.Running
	for _, task := range t.Tasks {
		switch task.State {
		case eventlog.Completed:
			r.Counts.Completed++
		case eventlog.Failed:
			r.Failed = append(r.Failed, Task{task.Source, task.ID, task.TS, task.Reason})
		case eventlog.Blocked:
			r.Blocked = append(r.Blocked, Task{task.Source, task.ID, task.TS, task.Reason})
		default:
			r.Counts.Running++
			// A dispatcher's tasks end with it, even if it never says so.
			atWork = atWork || task.Source != eventlog.Dispatcher || t.Status == ""
		}
	}
	r.Counts.Failed, r.Counts.Blocked = len(r.Failed), len(r.Blocked)
	if atWork {
		r.State = stateRunning
	} else if r.Counts.Completed == r.Counts.Tasks && (t.Status == "" || t.Status == "success") {
		r.State = stateCompleted
	}
	return r
}

// Verdict says whether the run completed and what is blocked. It holds the
// sources' text, and so may hold control codes.
func (r Run) Verdict() string {
	const maxNamed = 20
	if len(r.Blocked) == 0 {
		return r.summary() + " Nothing is blocked."
	}
	var names []string
	for _, t := range r.Blocked[:min(len(r.Blocked), maxNamed)] {
		name := eventlog.Clip(t.ID)
		if t.Reason != "" {
			name += " (" + eventlog.Clip(t.Reason) + ")"
		}
		names = append(names, name)
	}
	if more := len(r.Blocked) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return r.summary() + " Blocked: " + strings.Join(names, "; ") + "."
}

func (r Run) summary() string {
	text := "Run " + eventlog.Clip(r.ID)
	switch r.State {
	case stateCompleted:
		text += " completed"
	case stateRunning:
		text += " has not ended"
	default:
		text += " did not complete"
	}
	if r.Status != "" && r.Status != runstate.Running {
		text += " (dispatcher: " + eventlog.Clip(r.Status) + ")"
	}
	return text + ": " + r.Counts.phrase() + "."
}

// phrase always has the word "failed", on which [route.Background] relies.
func (c Counts) phrase() string {
	noun := "tasks"
	if c.Tasks == 1 {
		noun = "task"
	}
	text := fmt.Sprintf("%d %s, %d completed, %d failed, %d blocked", c.Tasks, noun, c.Completed, c.Failed, c.Blocked)
	if c.Running > 0 {
		text += fmt.Sprintf(", %d running", c.Running)
	}
	return text
}
