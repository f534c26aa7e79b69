package runstate

import (
	"encoding/json"
	"strings"
	"testing"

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
			_, repeat := runs.Add(&eventlog.Event{
				Source: eventlog.Dispatcher, RunID: "r", TS: f[0], Type: f[1], TaskID: strings.Trim(f[2], "-"),
				Payload: json.RawMessage(`{"reason":"` + strings.Trim(f[3], "-") + `"}`),
			})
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
