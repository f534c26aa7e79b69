package pipeline

import (
	"context"
	"errors"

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

type none struct{}

type page struct {
	After string
	Limit int
}

type selection struct {
	IDs []string
	All bool
}

var (
	opIngest = operation[[]engine.Arrival, []event.IngestResult]{"ingest", func(in []engine.Arrival, out *[]event.IngestResult) *request {
		*out = make([]event.IngestResult, 0, len(in))
		return &request{ingests: true, task: engine.Task{Run: func(s *engine.State) (bool, error) { return s.Ingest(in, out) }}}
	}}
	opDrain = operation[none, event.DrainReport]{"drain", func(_ none, out *event.DrainReport) *request {
		return &request{report: out}
	}}
	opStats      = simple("stats", func(s *engine.State, _ none) (event.Stats, error) { return s.Stats(), nil })
	opExplain    = simple("explain", (*engine.State).Explain)
	opListDead   = simple("list_dead", func(s *engine.State, p page) (event.DeadPage, error) { return s.ListDead(p.After, p.Limit) })
	opDeadLetter = simple("dead_letter", (*engine.State).DeadLetter)
	opRedrive    = bulk("redrive", (*engine.State).Redrive)
	opPurge      = bulk("purge", (*engine.State).Purge)

	opAddSilence    = simple("add_silence", (*engine.State).AddSilence)
	opSilences      = simple("silences", func(s *engine.State, _ none) ([]event.Silence, error) { return s.Silences(), nil })
	opRemoveSilence = simple("remove_silence", func(s *engine.State, id string) (bool, error) { return s.RemoveSilence(id), nil })

	operations = []servable{
		opIngest, opDrain, opStats, opExplain, opListDead, opDeadLetter, opRedrive, opPurge,
		opAddSilence, opSilences, opRemoveSilence,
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
func bulk(name string, run func(*engine.State, *engine.Selection) (bool, error)) operation[selection, int] {
	return operation[selection, int]{name, func(in selection, count *int) *request {
		sel := &engine.Selection{IDs: in.IDs, All: in.All}
		return &request{task: engine.Task{Run: func(s *engine.State) (done bool, err error) {
			done, err = run(s, sel)
			*count = sel.Count
			return done, err
		}}}
	}}
}

// call carries the operation out here, or through the inbox if another
// instance is the owner.
func (op operation[In, Out]) call(ctx context.Context, p *Pipeline, in In) (Out, error) {
	out, err := op.local(ctx, p, in)
	if errors.Is(err, errStandby) {
		return op.forward(ctx, p, in)
	}
	return out, err
}

// local gives the operation to this instance's loop.
func (op operation[In, Out]) local(ctx context.Context, p *Pipeline, in In) (result Out, err error) {
	for range 3 {
		// The loop may still write to out after ctx has ended, so it is read only
		// on success.
		out := new(Out)
		r := op.request(in, out)
		r.ctx = ctx
		if err = p.mailbox.submit(r); err == nil {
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
