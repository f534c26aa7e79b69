package owner

import (
	"context"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/journalwriter"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/operator"
	"github.com/tinyhumansai/tinyeventqueues/storage"
)

func erase(in event.Erasure, out *event.Erased) *request {
	erasure := &operator.Erasure{Subject: operator.Subject{Erasure: in}, Counts: out}
	return &request{
		task:   engine.Task{Run: func(s *engine.State) (bool, error) { return s.Eraser.Erase(erasure) }},
		finish: func(ctx context.Context, inst *Instance) error { return inst.finishErasure(ctx, in, out) },
	}
}

// finishErasure completes an erasure where the engine does not reach: in this instance's
// journal, and in the files of the store.
func (inst *Instance) finishErasure(ctx context.Context, in event.Erasure, out *event.Erased) (err error) {
	defer failOnPanic(&err)
	ctx, cancel := context.WithTimeout(ctx, slowTimeout)
	defer cancel()
	if inst.journalDir != "" {
		if err := inst.journal.Flush(ctx); err != nil {
			return err
		}
		events, err := journalwriter.Erase(inst.journalDir, operator.Subject{Erasure: in})
		if err != nil {
			return err
		}
		out.Journal += uint64(events)
	}
	if scrubber, ok := inst.store.(storage.Scrubber); ok {
		if err := scrubber.Scrub(ctx); err != nil {
			return storageError(err)
		}
	}
	return nil
}
