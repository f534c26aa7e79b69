package runstate

import (
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/board"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"
)

// A Task is the latest that is known of one task.
type Task struct {
	Source string
	ID     string
	Title  string // only a board has titles
	State  string // what its card says, or else the type of its latest event
	TS     string
	Blocks []*Block // in the order of the log

	latest       occurrence // its latest event
	latestReason string
	latestType   string
	unblocked    occurrence // its latest event that is not a block
	justBlocked  bool       // its last event in the log, which need not be the latest, is a block
	liftedRow    int64
}

// An occurrence places an event in time. The order of the log settles a tie.
type occurrence struct {
	EventID, TS string
	place       int // among the events of its run, in the order of the log
}

func (o occurrence) before(other occurrence) bool {
	return o.TS < other.TS || o.TS == other.TS && o.place < other.place
}

// A Block is one event that blocked a task.
type Block struct {
	occurrence
	Reason string

	task     *Task
	row      int64  // on its board, or 0
	restates *Block // the block just before it in the log, if that has the same reason
}

// add takes the task's next event, and reports whether it restates a block.
func (t *Task) add(e *eventlog.Event, place int) (restates bool) {
	now, reason := occurrence{e.ID, e.TS, place}, ""
	if e.Type == eventlog.Failed || e.Type == eventlog.Blocked {
		reason = e.Detail()
	}
	if t.latest.before(now) {
		t.latest, t.latestType, t.latestReason = now, e.Type, reason
		t.State, t.TS = e.Type, e.TS
	}
	if e.Type == eventlog.Blocked {
		block := &Block{occurrence: now, Reason: reason, task: t, row: e.Row()}
		if t.justBlocked && t.Blocks[len(t.Blocks)-1].Reason == reason {
			block.restates = t.Blocks[len(t.Blocks)-1]
		}
		t.Blocks = append(t.Blocks, block)
		restates = block.restates != nil
	} else if t.unblocked.before(now) {
		t.unblocked = now
	}
	t.justBlocked = e.Type == eventlog.Blocked
	return restates
}

// addCard takes the state from the task's card, unless the log has a later event.
func (t *Task) addCard(c board.Card) {
	t.Title, t.liftedRow = c.Title, c.LiftedRow
	if c.TS >= t.latest.TS {
		t.State, t.TS = c.State, c.TS
	}
}

// Reason says why a task failed or is blocked. It is empty in any other state.
func (t *Task) Reason() string {
	if t.State != t.latestType || t.State == eventlog.Blocked && t.Blocks[len(t.Blocks)-1].Lifted() {
		return ""
	}
	return t.latestReason
}

// Lifted reports whether the block is over, even if its task has been blocked again.
func (b *Block) Lifted() bool {
	t := b.task
	return t.State != eventlog.Blocked || b.before(t.unblocked) || b.row > 0 && b.row <= t.liftedRow
}

// Repeats reports whether the block says nothing new, as when a resumed run meets it again.
func (b *Block) Repeats() bool { return b.restates != nil && !b.restates.Lifted() }

// End returns a time by which a lifted block was over, and the id of the event that shows
// so. The id is empty if only the task's card does.
func (b *Block) End() (ts, eventID string) {
	t := b.task
	if b.before(t.unblocked) {
		return t.unblocked.TS, t.unblocked.EventID
	}
	for _, later := range t.Blocks {
		if !later.Lifted() {
			return later.TS, ""
		}
	}
	return t.TS, ""
}
