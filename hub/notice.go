package hub

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/notified"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/route"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/runstate"
)

// A Notice is one thing to tell.
type Notice struct {
	// ID is the same each time that the same thing is told.
	ID string `json:"id"`
	// Kind is "alert" for a blocked or critical event, "event" for any other,
	// and "summary" for a run.
	Kind  string `json:"kind"`
	RunID string `json:"run_id"`
	// Text holds the sources' text, and so may hold control codes.
	Text  string `json:"text"`
	Event *Event `json:"event,omitempty"`
	Run   *Run   `json:"run,omitempty"`
}

const (
	kindAlert   = "alert"
	kindEvent   = "event"
	kindSummary = "summary"
)

// A pending notice has yet to be told.
type pending struct {
	Notice
	mark  notified.Mark
	place route.Place
	run   *runstate.Run
}

// fingerprint names a list of texts. Ledgers store it, so it cannot change.
func fingerprint(parts ...string) uint64 {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return binary.BigEndian.Uint64(sum[:])
}

// summaryMark changes when the run's status or the state of a task does.
func summaryMark(r *runstate.Run) notified.Mark {
	state := fingerprint(r.Status)
	for _, t := range r.Tasks {
		state += fingerprint(t.Source, t.ID, t.State)
	}
	return notified.Mark{Topic: fingerprint(kindSummary, r.ID), State: state}
}

func summaryNotice(t *runstate.Run, mark notified.Mark, edition int) pending {
	r := newRun(t)
	// A run may return to a state that it was in before, and that is news.
	id := fmt.Sprintf("%016x", fingerprint(r.ID, fmt.Sprint(mark.State, edition)))
	return pending{
		Notice: Notice{ID: id, Kind: kindSummary, RunID: r.ID, Text: r.summary(), Run: &r},
		mark:   mark, place: route.Summary(t.Ordinal, edition), run: t,
	}
}

// describe words an event, once the whole of its run is known.
func describe(e *Event, r *runstate.Run) string {
	what := strings.ReplaceAll(e.Type, "_", " ")
	if e.TaskID != "" {
		what = "task " + eventlog.Clip(e.TaskID) + " " + what
	}
	text := fmt.Sprintf("%s %s %s/%s: %s", strings.ToUpper(e.Severity), e.TS, eventlog.Clip(e.RunID), e.Source, what)
	if detail := e.Detail(); detail != "" {
		text += ": " + detail
	}
	if t := r.Task(e.Source, e.TaskID); e.Type == eventlog.Blocked && t.State != eventlog.Blocked {
		text += " (it has since " + t.State + ")"
	}
	return text
}
