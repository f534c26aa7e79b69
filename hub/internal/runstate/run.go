// Package runstate works out the state of each run and task, from the log's events and
// the cards that boards have left beside it.
package runstate

import (
	"cmp"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/board"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"
)

// Running is the status of a run that has started or resumed, and not ended.
const Running = "running"

// A Run is the latest that is known of one run.
type Run struct {
	ID    string
	Tasks []*Task // in the order in which they were first named
	// Status is Running, eventlog.DryRun, or what the dispatcher said at the end.
	// It is empty for a run that no dispatcher has spoken of.
	Status          string
	FirstTS, LastTS string
	Events          int

	tasks    map[taskKey]*Task
	statusTS string
	lastEnd  string // the status of the last end, until the dispatcher does more work
}

type taskKey struct{ source, id string }

// Runs is the state of every run. Add all of the log's events, and then all cards. The
// zero value is ready.
type Runs struct {
	All []*Run // in the order in which they were first named
	// Follows, if set, saves memory: only the tasks whose ids it accepts are kept.
	Follows func(taskID string) bool

	byID map[string]*Run
}

// Run returns the run with an id, or nil.
func (rs *Runs) Run(id string) *Run { return rs.byID[id] }

// touch returns the run with an id, which it adds if need be, and widens its span of time to ts.
func (rs *Runs) touch(id, ts string) *Run {
	r := rs.byID[id]
	if r == nil {
		if rs.byID == nil {
			rs.byID = map[string]*Run{}
		}
		r = &Run{ID: id, tasks: map[taskKey]*Task{}}
		rs.All = append(rs.All, r)
		rs.byID[id] = r
	}
	r.FirstTS = min(cmp.Or(r.FirstTS, ts), cmp.Or(ts, r.FirstTS))
	r.LastTS = max(r.LastTS, ts)
	return r
}

// Add takes the next event of the log. It reports whether e only repeats the end of its
// run, as a resumed run does. That is judged in the order of the log, so no later ingest
// changes the answer.
func (rs *Runs) Add(e *eventlog.Event) (repeatsEnd bool) {
	r := rs.touch(e.RunID, e.TS)
	r.Events++
	switch e.Type {
	case eventlog.RunStarted, eventlog.RunEnded:
		return r.addStatus(e)
	case eventlog.Started, eventlog.Completed, eventlog.Failed, eventlog.Blocked, eventlog.Parked:
		restates := rs.follows(e.TaskID) && r.ensureTask(e.Source, e.TaskID).add(e, r.Events)
		if !restates && e.Source == eventlog.Dispatcher {
			r.lastEnd = ""
		}
	}
	return false
}

// AddCard takes the next line of the file of cards.
func (rs *Runs) AddCard(c board.Card) {
	r := rs.touch(c.RunID, c.TS)
	if rs.follows(c.TaskID) {
		r.ensureTask(eventlog.Kanban, c.TaskID).addCard(c)
	}
}

func (rs *Runs) follows(taskID string) bool { return rs.Follows == nil || rs.Follows(taskID) }

func (r *Run) addStatus(e *eventlog.Event) (repeatsEnd bool) {
	status := strings.ToLower(strings.TrimSpace(e.Detail()))
	if e.Type == eventlog.RunEnded {
		status = cmp.Or(status, "unknown")
		repeatsEnd = r.lastEnd == status
		r.lastEnd = status
	} else if status != eventlog.DryRun {
		status = Running
	}
	if e.TS >= r.statusTS {
		r.Status, r.statusTS = status, e.TS
	}
	return repeatsEnd
}

// Task returns a task of the run, or nil.
func (r *Run) Task(source, id string) *Task { return r.tasks[taskKey{source, id}] }

func (r *Run) ensureTask(source, id string) *Task {
	t := r.Task(source, id)
	if t == nil {
		t = &Task{Source: source, ID: id}
		r.Tasks = append(r.Tasks, t)
		r.tasks[taskKey{source, id}] = t
	}
	return t
}
