// Package board follows the real state of each task on a kanban board.
//
// The log cannot give that state: its types cover only the start and the end of an
// attempt, and say nothing when a task is queued, unblocked, reviewed or reopened. So an
// ingest also keeps a [Card] for each task, in a file beside the log.
package board

import (
	"cmp"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"
)

// The states that only a board gives a task. The others are types of event in the log.
const (
	Queued   = "queued"   // ready for a worker, for the first time or again
	Waiting  = "waiting"  // for another task, a time or triage
	InReview = "review"   // done by its worker, and not yet accepted
	Archived = "archived" // archived or deleted before it completed
)

// stateOfStatus translates the board's tasks.status.
var stateOfStatus = map[string]string{
	"triage": Waiting, "todo": Waiting, "scheduled": Waiting, "ready": Queued, "running": eventlog.Started,
	"blocked": eventlog.Blocked, "review": InReview, "done": eventlog.Completed, "archived": Archived,
}

// stateAfterKind gives the state after a row that the log has no type for. The status
// in the row's payload, if it has one, is more exact.
var stateAfterKind = map[string]string{
	"created": Queued, "promoted": Queued, "ready": Queued, "promoted_manual": Queued, "unblocked": Queued, "status": Queued,
	"specified": Queued, "rate_limited": Queued, "changes_requested": Queued, "review_reopened": Queued,
	"dependency_wait": Waiting, "scheduled": Waiting, "decomposed": Waiting, "descendant_invalidated": Waiting,
	"review_requested": InReview, "archived": Archived,
}

// Two kinds of block leave the task with a status other than "blocked".
const (
	kindNoSuchAssignee = "skipped_nonspawnable"
	kindBlockLoop      = "block_loop_detected"
)

// A Move is a row of task_events that may change its task's state.
type Move struct {
	TaskID string
	Row    int64
	TS     string
	Kind   string
	Type   string // of the row's event in the log, or empty
	Status string // the status that the payload says the task has next, or empty
}

// Moves reports whether rows of a kind that the log skips may change a task's state.
func Moves(kind string) bool { return stateAfterKind[kind] != "" || kind == "assigned" }

// A history is what one task's rows add up to.
type history struct {
	state     string // empty until a row says
	ts        string
	lastRow   int64
	blockRow  int64  // the row that began the latest block
	blockKind string // of the latest row that blocked the task
}

// apply takes the task's next row, and reports whether it bears on the state.
func (h *history) apply(m *Move) bool {
	next := h.stateAfter(m)
	if next == "" {
		return false
	}
	if next == eventlog.Blocked {
		h.blockKind = m.Kind
		if h.state != eventlog.Blocked {
			h.blockRow = m.Row
		}
	}
	h.state, h.ts, h.lastRow = next, max(h.ts, m.TS), m.Row
	return true
}

func (h *history) stateAfter(m *Move) string {
	status := stateOfStatus[m.Status]
	switch {
	case m.Type == eventlog.Failed: // It is one attempt that failed, and the board queues the task again.
		return cmp.Or(status, Queued)
	case m.Type != "":
		return m.Type
	case m.Kind == "assigned" && h.blockedBy(kindNoSuchAssignee):
		return Queued
	case m.Kind == "assigned":
		return ""
	case m.Kind == "created" && status == eventlog.Blocked:
		return eventlog.Parked
	}
	return h.unlessCompleted(cmp.Or(status, stateAfterKind[m.Kind]))
}

func (h *history) blockedBy(kind string) bool {
	return h.state == eventlog.Blocked && h.blockKind == kind
}

// unlessCompleted keeps a completed task completed when it is tidied into the archive.
func (h *history) unlessCompleted(next string) string {
	if next == Archived && h.state == eventlog.Completed {
		return eventlog.Completed
	}
	return next
}

// applyStatus corrects the state by the task's status on the board, which outranks its rows.
// The rows still decide between states that share a status, such as blocked and parked.
func (h *history) applyStatus(status string) {
	next := h.unlessCompleted(stateOfStatus[status])
	switch {
	case next == "", next == h.state:
	case next == eventlog.Blocked && h.state == eventlog.Parked:
	case status == "ready" && h.blockedBy(kindNoSuchAssignee), status == "triage" && h.blockedBy(kindBlockLoop):
	default:
		h.state = next
		h.blockRow = h.lastRow + 1 // If the new state is a block, it began after every row so far.
	}
}

// liftedRow returns the row up to which every block of the task is over.
func (h *history) liftedRow() int64 {
	if h.state == eventlog.Blocked {
		return h.blockRow - 1
	}
	return h.lastRow
}
