// Package runstate folds the log's events into the state of each run and task.
package runstate

import (
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"
)

// A Task is the latest that is known of one task.
type Task struct {
	Source string
	ID     string
	State  string // the type of its latest event
	TS     string
	Reason string // for a task that failed or is blocked

	logged situation // of its last event in the log, which need not be the latest
}

type situation struct{ state, reason string }

type taskKey struct{ source, id string }

// Running is the status of a run that has started or resumed, and not ended.
const Running = "running"

// A Run is the latest that is known of one run.
type Run struct {
	ID      string
	Ordinal int     // its place among the runs of the log, which never changes
	Tasks   []*Task // in the order in which the log first names them
	// Status is Running, eventlog.DryRun, or what the dispatcher said at the end.
	// It is empty for a run that no dispatcher has spoken of.
	Status          string
	FirstTS, LastTS string
	Events          int

	tasks    map[taskKey]*Task
	statusTS string
	lastEnd  string // the status of the last end, until the dispatcher does more work
}

// Runs is the state of every run. The zero value is ready.
type Runs struct {
	All  []*Run // in the order in which the log first names them
	byID map[string]*Run
}

// Add takes the next event of the log. It reports whether e only repeats a block
// or an end, as a resumed run does. That is judged in the order of the log, so
// no later ingest changes the answer.
func (rs *Runs) Add(e *eventlog.Event) (r *Run, repeat bool) {
	if r = rs.byID[e.RunID]; r == nil {
		if rs.byID == nil {
			rs.byID = map[string]*Run{}
		}
		r = &Run{ID: e.RunID, Ordinal: len(rs.All), FirstTS: e.TS, tasks: map[taskKey]*Task{}}
		rs.All, rs.byID[e.RunID] = append(rs.All, r), r
	}
	r.Events++
	r.FirstTS, r.LastTS = min(r.FirstTS, e.TS), max(r.LastTS, e.TS)
	switch e.Type {
	case eventlog.RunStarted, eventlog.RunEnded:
		return r, r.addOwn(e)
	case eventlog.Started, eventlog.Completed, eventlog.Failed, eventlog.Blocked:
		return r, r.addTask(e)
	}
	return r, false
}

func (r *Run) addOwn(e *eventlog.Event) (repeat bool) {
	status := strings.ToLower(strings.TrimSpace(e.Detail()))
	if e.Type == eventlog.RunEnded {
		if status == "" {
			status = "unknown"
		}
		repeat, r.lastEnd = r.lastEnd == status, status
	} else if status != eventlog.DryRun {
		status = Running
	}
	if e.TS >= r.statusTS {
		r.Status, r.statusTS = status, e.TS
	}
	return repeat
}

func (r *Run) addTask(e *eventlog.Event) (repeat bool) {
	t := r.Task(e.Source, e.TaskID)
	if t == nil {
		t = &Task{Source: e.Source, ID: e.TaskID}
		r.Tasks, r.tasks[taskKey{e.Source, e.TaskID}] = append(r.Tasks, t), t
	}
	now := situation{state: e.Type}
	if e.Type == eventlog.Failed || e.Type == eventlog.Blocked {
		now.reason = e.Detail()
	}
	repeat, t.logged = e.Type == eventlog.Blocked && now == t.logged, now
	if e.TS >= t.TS {
		t.State, t.TS, t.Reason = e.Type, e.TS, now.reason
	}
	if !repeat && e.Source == eventlog.Dispatcher {
		r.lastEnd = ""
	}
	return repeat
}

// Task returns a task of the run, or nil.
func (r *Run) Task(source, id string) *Task { return r.tasks[taskKey{source, id}] }
