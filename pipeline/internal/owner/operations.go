package owner

import (
	"context"
	"errors"
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/internal/eventjson"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
)

// An operation is a method that the namespace's owner carries out, for its own
// callers and for those of other instances. Its name and the fields of In and
// Out are what passes between instances.
type operation[In, Out any] struct {
	name string
	// request returns a new request that fills in out.
	request func(in In, out *Out) *request
}

type None struct{}

type Page struct {
	After string
	Limit int
}

type Selection struct {
	IDs []string
	All bool
}

var (
	opIngest = operation[[]engine.Arrival, []event.IngestResult]{"ingest", func(in []engine.Arrival, out *[]event.IngestResult) *request {
		*out = make([]event.IngestResult, 0, len(in))
		return &request{ingests: true, task: engine.Task{Run: func(s *engine.State) (bool, error) { return s.Ingest(in, out) }}}
	}}
	Drain = operation[None, event.DrainReport]{"drain", func(_ None, out *event.DrainReport) *request {
		return &request{report: out}
	}}
	Stats      = simple("stats", func(s *engine.State, _ None) (event.Stats, error) { return s.Stats(), nil })
	Explain    = simple("explain", (*engine.State).Explain)
	ListDead   = simple("list_dead", func(s *engine.State, p Page) (event.DeadPage, error) { return s.ListDead(p.After, p.Limit) })
	DeadLetter = simple("dead_letter", (*engine.State).DeadLetter)
	Redrive    = bulk("redrive", (*engine.State).Redrive)
	Purge      = bulk("purge", (*engine.State).Purge)

	AddSilence    = simple("add_silence", (*engine.State).AddSilence)
	Silences      = simple("silences", func(s *engine.State, _ None) ([]event.Silence, error) { return s.Silences(), nil })
	RemoveSilence = simple("remove_silence", func(s *engine.State, id string) (bool, error) { return s.RemoveSilence(id), nil })

	operations = []servable{
		opIngest, opImport, Drain, Stats, Explain, ListDead, DeadLetter, Redrive, Purge,
		AddSilence, Silences, RemoveSilence,
	}
)

// simple returns an operation that takes one step.
func simple[In, Out any](name string, run func(*engine.State, In) (Out, error)) operation[In, Out] {
	return operation[In, Out]{name, func(in In, out *Out) *request {
		return &request{task: engine.Task{Run: func(s *engine.State) (done bool, err error) {
			*out, err = run(s, in)
			return true, err
		}}}
	}}
}

// bulk returns an operation on dead letters, which may take several steps.
func bulk(name string, run func(*engine.State, *engine.Selection) (bool, error)) operation[Selection, int] {
	return operation[Selection, int]{name, func(in Selection, count *int) *request {
		sel := &engine.Selection{IDs: in.IDs, All: in.All}
		return &request{task: engine.Task{Run: func(s *engine.State) (done bool, err error) {
			done, err = run(s, sel)
			*count = sel.Count
			return done, err
		}}}
	}}
}

// Call carries the operation out here, or through the inbox if another
// instance is the owner.
func (op operation[In, Out]) Call(ctx context.Context, inst *Instance, in In) (Out, error) {
	out, err := op.local(ctx, inst, in)
	if errors.Is(err, errStandby) {
		return op.forward(ctx, inst, in)
	}
	return out, err
}

// local gives the operation to this instance's loop.
func (op operation[In, Out]) local(ctx context.Context, inst *Instance, in In) (result Out, err error) {
	for range 3 {
		// The loop may still write to out after ctx has ended, so it is read only
		// on success.
		out := new(Out)
		r := op.request(in, out)
		r.ctx = ctx
		if err = inst.mailbox.submit(r); err == nil {
			return *out, nil
		}
		retry, ok := errors.AsType[*retryError](err)
		if !ok {
			break
		}
		err = retry.cause
	}
	return result, err
}

// Ingest checks events and has the owner store them.
func (inst *Instance) Ingest(ctx context.Context, events []event.Event) ([]event.IngestResult, error) {
	if len(events) > eventjson.MaxEvents {
		return nil, fmt.Errorf("%w: events: %d are over the limit of %d in one call", ErrInvalid, len(events), eventjson.MaxEvents)
	}
	arrivals := make([]engine.Arrival, len(events))
	for i := range events {
		size, err := eventjson.Check(&events[i])
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrInvalid, eventjson.Within(fmt.Sprintf("events[%d]", i), err))
		}
		arrivals[i] = engine.Arrive(&events[i], size)
	}
	results, err := opIngest.local(ctx, inst, arrivals)
	if errors.Is(err, errStandby) {
		return inst.forwardArrivals(ctx, arrivals)
	}
	return results, err
}
