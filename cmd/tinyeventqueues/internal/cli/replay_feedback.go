package cli

import (
	"context"

	"github.com/tinyhumansai/tinyeventqueues/cmd/tinyeventqueues/internal/show"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
)

// replayFeedback gives a replay the labels of --feedback, each at its time.
type replayFeedback struct {
	waiting []eventjson.TimedFeedback // in the order of their times
	unknown []event.Ref               // events that were not known when their label came
}

// giveBefore gives the labels whose time is before endMS. So a label comes after any
// event of the same millisecond, which may be the one that it is about.
func (f *replayFeedback) giveBefore(ctx context.Context, run replayRun, endMS uint64) error {
	for ; len(f.waiting) > 0 && f.waiting[0].AtMS < endMS; f.waiting = f.waiting[1:] {
		item := f.waiting[0]
		known, err := run.feedback(ctx, item.AtMS, event.Feedback{Event: item.Event, Important: item.Important})
		if err != nil {
			return err
		}
		if !known {
			f.unknown = append(f.unknown, item.Event)
		}
	}
	return nil
}

func (f *replayFeedback) warn(console *show.Console) {
	if len(f.unknown) > 0 {
		console.Say("warning: %s left out, the first for %s %s: at its at_ms, the event had not arrived or was no longer recent",
			show.Count(len(f.unknown), "label"), f.unknown[0].Source, f.unknown[0].ID)
	}
}
