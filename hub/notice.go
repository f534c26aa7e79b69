package hub

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/board"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/notified"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/runstate"
)

// A Notice is one thing to tell.
type Notice struct {
	// ID is the same each time that the same thing is told.
	ID string `json:"id"`
	// Kind is "alert" for a block that still stands or another critical event,
	// "resolved" for the end of a block that was told, "event" for any other event,
	// and "summary" for a run.
	Kind  string `json:"kind"`
	RunID string `json:"run_id"`
	// Text holds the sources' text, and so may hold control codes.
	Text  string `json:"text"`
	Event *Event `json:"event,omitempty"` // of an alert or an event
	Task  *Task  `json:"task,omitempty"`  // of a resolved block, as it is now
	Run   *Run   `json:"run,omitempty"`   // of a summary
}

const (
	kindAlert    = "alert"
	kindResolved = "resolved"
	kindEvent    = "event"
	kindSummary  = "summary"
)

// A pendingNotice is a notice that has yet to be told.
type pendingNotice struct {
	Notice
	ts, severity string
	run          *runstate.Run
	marks        []notified.Mark // to record once it is told
	oldSource    string          // see [numberedSources]
}

// fingerprint hashes a list of texts. Ledgers store the result, so the hash must never change.
func fingerprint(parts ...string) uint64 {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return binary.BigEndian.Uint64(sum[:])
}

func eventMark(eventID string) notified.Mark {
	return notified.Mark{Topic: fingerprint(kindEvent, eventID)}
}

// resolvedMark records that the end of a block has had a notice of its own.
func resolvedMark(b *runstate.Block) notified.Mark {
	return notified.Mark{Topic: fingerprint(kindResolved, b.EventID)}
}

// toldAsOverMark records that a block was already over when it was told, so that its end
// needs no notice.
func toldAsOverMark(b *runstate.Block) notified.Mark {
	return notified.Mark{Topic: resolvedMark(b).Topic, State: 1}
}

// summaryMark changes when the run's status or the state of a task does.
func summaryMark(r *runstate.Run) notified.Mark {
	state := fingerprint(r.Status)
	for _, t := range r.Tasks {
		state += fingerprint(t.Source, t.ID, t.State)
	}
	return notified.Mark{Topic: fingerprint(kindSummary, r.ID), State: state}
}

func summaryNotice(state *runstate.Run, mark notified.Mark, edition int) pendingNotice {
	r := newRun(state)
	// A run may return to a state that it was in before, and that is news.
	id := fmt.Sprintf("%016x", fingerprint(r.ID, fmt.Sprint(mark.State, edition)))
	n := pendingNotice{
		Notice: Notice{ID: id, Kind: kindSummary, RunID: r.ID, Text: r.headline() + ": " + r.Counts.phrase(true) + ".", Run: &r},
		ts:     r.LastTS, severity: eventlog.Info, run: state, marks: []notified.Mark{mark},
	}
	if r.State == stateIncomplete && r.Status != eventlog.DryRun {
		n.severity = eventlog.Warning
	}
	return n
}

// eventNotice tells an event. The block is nil unless the event is one.
func eventNotice(e *eventlog.Event, run *runstate.Run, block *runstate.Block) pendingNotice {
	n := pendingNotice{
		Notice: Notice{ID: e.ID, Kind: kindEvent, RunID: e.RunID, Event: (*Event)(e)},
		ts:     e.TS, severity: e.Severity, run: run, marks: []notified.Mark{eventMark(e.ID)},
	}
	what := strings.ReplaceAll(e.Type, "_", " ")
	if e.TaskID != "" {
		what = "task " + taskName(e.TaskID, e.Title) + " " + what
	}
	if detail := n.Event.Detail(); detail != "" {
		what += ": " + detail
	}
	if block != nil && block.Lifted() {
		n.severity = eventlog.Info
		what += " (since lifted; it is now " + describeState(run.Task(e.Source, e.TaskID)) + ")"
	} else if e.Urgent() {
		n.Kind = kindAlert
	}
	n.Text = n.prefix(e.Source) + what
	return n
}

// resolvedNotice tells the end of a block.
func resolvedNotice(run *runstate.Run, t *runstate.Task, block *runstate.Block) pendingNotice {
	mark := resolvedMark(block)
	n := pendingNotice{
		Notice:   Notice{ID: fmt.Sprintf("%016x", mark.Topic), Kind: kindResolved, RunID: run.ID, Task: new(newTask(t))},
		severity: eventlog.Info, run: run, marks: []notified.Mark{mark},
	}
	n.ts, _ = block.End()
	n.Text = n.prefix(t.Source) + "the block on task " + taskName(t.ID, t.Title) + " is resolved; it is now " + describeState(t)
	return n
}

func (n *pendingNotice) prefix(source string) string {
	return fmt.Sprintf("%s %s %s/%s: ", strings.ToUpper(n.severity), n.ts, eventlog.Clip(n.RunID), source)
}

// describeState gives the state of a task after one of its blocks is over.
func describeState(t *runstate.Task) string {
	switch t.State {
	case eventlog.Blocked:
		return "blocked again"
	case board.InReview:
		return "in review"
	}
	return stateName(t.State)
}
