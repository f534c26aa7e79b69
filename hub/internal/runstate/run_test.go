package runstate

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/board"
	"github.com/tinyhumansai/tinyeventqueues/hub/internal/eventlog"
)

// Each step is "time type task detail", and ends in "=" if it is a repeat.
func TestRuns(t *testing.T) {
	for _, tt := range []struct{ name, steps, status, state string }{
		{"a resume repeats", "1 blocked a x, 2 run_ended - failed, 3 run_started - -, 4 blocked a x =, 5 run_ended - failed =", "failed", "blocked"},
		{"a new reason", "1 blocked a x, 2 blocked a y, 3 blocked b y", "", "blocked"},
		{"a retry is news", "1 blocked a x, 2 run_ended - failed, 3 started a -, 4 blocked a x, 5 run_ended - failed", "failed", "blocked"},
		{"time decides the state", "5 completed a -, 6 run_ended - success, 2 started a -, 1 run_started - -", "success", "completed"},
		{"the log decides a tie", "1 failed a x, 1 started a -, 1 run_started - -", Running, "started"},
		{"the unforeseen", "1 completed a -, 2 paused a -, 3 run_ended - -", "unknown", "completed"},
	} {
		var runs Runs
		for step := range strings.SplitSeq(tt.steps, ", ") {
			f := strings.Fields(step)
			repeat := runs.Add(&eventlog.Event{
				Source: eventlog.Dispatcher, RunID: "r", TS: f[0], Type: f[1], TaskID: strings.Trim(f[2], "-"),
				Payload: json.RawMessage(`{"reason":"` + strings.Trim(f[3], "-") + `"}`),
			})
			if f[1] == eventlog.Blocked {
				blocks := runs.Run("r").Task(eventlog.Dispatcher, f[2]).Blocks
				repeat = blocks[len(blocks)-1].Repeats()
			}
			if repeat != (len(f) == 5) {
				t.Errorf("%s: %q is a repeat: %t", tt.name, step, repeat)
			}
		}
		r := runs.All[0]
		if state := r.Task(eventlog.Dispatcher, "a").State; r.Status != tt.status || state != tt.state {
			t.Errorf("%s: the run is %q and the task %q", tt.name, r.Status, state)
		}
	}
}

// Each event is the type of the task's next row, and the nth is at the time n.
func TestWhenABlockIsOver(t *testing.T) {
	for _, tt := range []struct {
		events string
		card   board.Card
		want   string // the state and its reason, and then the end of each block
	}{
		{"blocked", board.Card{State: "blocked", TS: "1"}, "blocked why, stands"},
		{"blocked", board.Card{State: "queued", TS: "2", LiftedRow: 2}, "queued , 2 "},
		{"blocked", board.Card{State: "blocked", TS: "3", LiftedRow: 2}, "blocked , 3 "},
		{"blocked blocked", board.Card{State: "blocked", TS: "2", LiftedRow: 1}, "blocked why, 2 , stands"},
		{"blocked started blocked", board.Card{State: "started", TS: "2", LiftedRow: 2}, "blocked why, 2 e2, stands"},
	} {
		runs := Runs{Follows: func(id string) bool { return id == "a" }}
		for i, eventType := range strings.Fields(tt.events) {
			runs.Add(&eventlog.Event{
				ID: fmt.Sprint("e", i+1), Source: eventlog.Kanban, RunID: "r", TaskID: "a", TS: fmt.Sprint(i + 1), Type: eventType,
				Payload: fmt.Appendf(nil, `{"row_id":%d,"data":"why"}`, i+1),
			})
		}
		tt.card.RunID, tt.card.TaskID = "r", "a"
		runs.AddCard(tt.card)
		runs.AddCard(board.Card{RunID: "r", TaskID: "not followed"})
		task := runs.Run("r").Tasks[0]
		got := task.State + " " + task.Reason()
		for _, block := range task.Blocks {
			if ts, id := block.End(); block.Lifted() {
				got += ", " + ts + " " + id
			} else {
				got += ", stands"
			}
		}
		if got != tt.want || len(runs.Run("r").Tasks) != 1 {
			t.Errorf("%s, then %+v: got %q, want %q", tt.events, tt.card, got, tt.want)
		}
	}
}
