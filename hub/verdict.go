package hub

import (
	"fmt"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/board"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/runstate"
)

// maxNamed is how many tasks in one state a verdict names.
const maxNamed = 20

// Verdict says whether the run completed, what is blocked, and what else it waits for.
// It holds the sources' text, and so may hold control codes.
func (r Run) Verdict() string {
	text := r.headline() + ": " + r.Counts.phrase(true) + "."
	if len(r.Blocked) == 0 {
		text += " Nothing is blocked."
	}
	text += nameTasks("Blocked", r.Blocked, eventlog.Blocked)
	text += nameTasks("In review", r.Unfinished, board.InReview)
	text += nameTasks("Parked", r.Unfinished, eventlog.Parked)
	text += nameTasks("Waiting", r.Unfinished, board.Waiting)
	return text + nameTasks("Queued", r.Unfinished, board.Queued)
}

// nameTasks returns a sentence that names the tasks in a state, if there are any.
func nameTasks(heading string, tasks []Task, state string) string {
	var names []string
	more := 0
	for _, t := range tasks {
		switch {
		case t.State != state:
		case len(names) == maxNamed:
			more++
		case t.Reason == "":
			names = append(names, taskName(t.ID, t.Title))
		default:
			names = append(names, taskName(t.ID, t.Title)+" ("+eventlog.Clip(t.Reason)+")")
		}
	}
	if len(names) == 0 {
		return ""
	}
	if more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return " " + heading + ": " + strings.Join(names, "; ") + "."
}

func taskName(id, title string) string {
	if title == "" {
		return eventlog.Clip(id)
	}
	return eventlog.Clip(id) + ` "` + eventlog.Clip(title) + `"`
}

// headline says how the run stands.
func (r Run) headline() string {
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
	return text
}

// phrase counts the tasks in each state that has any. With mainZeros, it gives the
// completed, failed and blocked ones even if there are none.
func (c Counts) phrase(mainZeros bool) string {
	text := fmt.Sprintf("%d tasks", c.Tasks)
	if c.Tasks == 1 {
		text = "1 task"
	}
	add := func(n int, state string, evenZero bool) {
		if n > 0 || evenZero {
			text += fmt.Sprintf(", %d %s", n, state)
		}
	}
	add(c.Completed, "completed", mainZeros)
	add(c.Failed, "failed", mainZeros)
	add(c.Blocked, "blocked", mainZeros)
	add(c.Running, "running", false)
	add(c.Queued, "queued", false)
	add(c.Waiting, "waiting", false)
	add(c.InReview, "in review", false)
	add(c.Parked, "parked", false)
	add(c.Archived, "archived", false)
	return text
}
