package owner

import (
	"context"
	"errors"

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

func newOperation[In, Out any](name string, newRequest func(In, *Out) *request) operation[In, Out] {
	op := operation[In, Out]{name, newRequest}
	operations[name] = op
	return op
}

// inOneStep makes the requests of an operation that always fits in one step.
func inOneStep[In, Out any](run func(*engine.State, In) (Out, error)) func(In, *Out) *request {
	return func(in In, out *Out) *request {
		return &request{task: engine.Task{Run: func(s *engine.State) (done bool, err error) {
			*out, err = run(s, in)
			return true, err
		}}}
	}
}

// Call carries the operation out here, or through the inbox if another
// instance is the owner.
func (op operation[In, Out]) Call(ctx context.Context, inst *Instance, in In) (Out, error) {
	out, err := op.local(ctx, inst, in)
	if !errors.Is(err, errStandby) {
		return out, err
	}
	out, err = op.forward(ctx, inst, in)
	if err == nil {
		err = op.request(in, &out).finishOn(ctx, inst)
	}
	return out, err
}

// local gives the operation to this instance's loop. If the owner or the database changes
// before any of it is done, it is tried again, up to three times in all.
func (op operation[In, Out]) local(ctx context.Context, inst *Instance, in In) (result Out, err error) {
	for range 3 {
		// The loop may still write to out after ctx has ended, so it is read only
		// on success.
		out := new(Out)
		r := op.request(in, out)
		r.ctx = ctx
		err = r.runOn(inst)
		if err == nil {
			err = r.finishOn(ctx, inst)
			return *out, err
		}
		retry, ok := errors.AsType[*retryError](err)
		if !ok {
			break
		}
		err = retry.cause
	}
	return result, err
}

// runOn hands the request to the loop, and waits for the answer.
func (r *request) runOn(inst *Instance) error {
	if err := inst.mailbox.post(r); err != nil {
		return err
	}
	if r.meanwhile != nil {
		r.meanwhile(inst)
	}
	select {
	case err := <-r.done:
		return err
	case <-r.ctx.Done():
		return r.ctx.Err()
	}
}

func (r *request) finishOn(ctx context.Context, inst *Instance) error {
	if r.finish == nil {
		return nil
	}
	return r.finish(ctx, inst)
}
