package owner

import (
	"context"
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/operator"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ingress"
)

var opImport = newOperation("Import", func(in operator.Import, count *int) *request {
	var progress operator.ImportProgress
	return &request{ingests: true, task: engine.Task{Run: func(s *engine.State) (bool, error) {
		done := s.Importer.Import(in, &progress)
		*count = progress.Events
		return done, nil
	}}}
})

// Import checks what another queue has left, and has the owner store it.
func (inst *Instance) Import(ctx context.Context, left event.Import) (int, error) {
	in := operator.Import{Outcomes: append([]event.Outcome(nil), left.Outcomes...)}
	for i, w := range left.Work {
		checked, err := checkWork(w)
		if err != nil {
			return 0, fmt.Errorf("%w: work[%d]: %w", ErrInvalid, i, err)
		}
		in.Work = append(in.Work, checked)
	}
	if err := in.Check(); err != nil {
		return 0, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return opImport.Call(ctx, inst, in)
}

func checkWork(w event.Work) (operator.ImportedWork, error) {
	events, err := checkEvents(w.Events)
	if err != nil {
		return operator.ImportedWork{}, err
	}
	nearby, err := checkEvents(w.Context)
	checked := operator.ImportedWork{Place: w.Place, Lane: w.Lane, TurnID: w.TurnID, Events: events, Context: nearby}
	if w.Dead != nil {
		checked.Dead = new(*w.Dead)
	}
	return checked, err
}

func checkEvents(events []event.Event) ([]engine.Arrival, error) {
	arrivals := make([]engine.Arrival, len(events))
	for i := range events {
		size, err := eventjson.Check(&events[i])
		if err != nil {
			return nil, err
		}
		arrivals[i] = ingress.Arrive(&events[i], size)
	}
	return arrivals, nil
}
