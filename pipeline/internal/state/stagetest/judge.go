package stagetest

import (
	"testing"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/decide"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/state/table"
)

// Trigger returns a trigger of a monitor, after changes.
func Trigger(text string, changes ...func(*event.Event)) *event.Event {
	monitor := func(e *event.Event) { e.Source, e.Sender.ID, e.Kind = "monitor:x", "monitor:x", event.KindTrigger }
	return Message(text, append([]func(*event.Event){monitor}, changes...)...)
}

// Says puts a decision and the rules that acted on an event into a few words: the
// reason for a digest, and then the names of the rules.
func Says(f *decide.Facts, d decide.Decision) string {
	d.Record(f.History)
	said := string(d.Reason)
	for _, rule := range f.History.RuleNames() {
		if said != "" {
			said += " "
		}
		said += string(rule)
	}
	return said
}

// Restarting returns a function that gives a stage as it is after a restart. Each call
// saves the stage that the last call gave, and loads a fresh one from what is saved.
func Restarting[S interface{ Table() table.Table }](t testing.TB, fresh func() S) func() S {
	disk := NewDisk()
	var log *table.Log
	return func() S {
		t.Helper()
		if log != nil {
			disk.Commit(t, log.Seal(nil, false))
		}
		stage := fresh()
		log = disk.Load(t, stage.Table())
		return stage
	}
}
