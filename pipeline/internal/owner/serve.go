package owner

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner/inbox"
)

const sweepEvery = inbox.Lifetime / 2

// errOtherSweep leaves a request in the inbox, for the sweep that takes its kind.
var errOtherSweep = errors.New("left for the other sweep")

// A servable is an operation of any types.
type servable interface {
	serve(ctx context.Context, inst *Instance, request message) ([]byte, error)
}

func (op operation[In, Out]) serve(ctx context.Context, inst *Instance, request message) ([]byte, error) {
	var in In
	var out Out
	err := decode(request.Body, &in)
	if err == nil {
		out, err = op.local(ctx, inst, in)
	}
	if _, failed := errors.AsType[*storeError](err); failed || errors.Is(err, errStandby) || errors.Is(err, ErrClosed) || ctx.Err() != nil {
		return nil, errors.Join(err, ctx.Err()) // it is left for whoever owns the namespace next
	}
	var reply message
	if err != nil {
		reply.Error = err.Error()
		reply.Sentinel = slices.IndexFunc(sentinels, func(sentinel error) bool { return errors.Is(err, sentinel) })
	}
	return encodeMessage(reply, out)
}

// serveInbox sweeps the inbox whenever the loop says so, until the loop ends.
// The slow methods have a sweep of their own, so that they hold up no other call.
func (inst *Instance) serveInbox(sweeps <-chan struct{}, ended <-chan struct{}, logger *slog.Logger) {
	slowSweeps := make(chan struct{}, 1)
	sweep := func(slow bool) {
		defer logPanic(logger, "the inbox")
		ctx, cancel := context.WithTimeout(inst.stopping, slowTimeout)
		defer cancel()
		// Whoever still waits after a failure sends another notice.
		_ = inbox.Serve(ctx, inst.store, func(ctx context.Context, data []byte) ([]byte, error) {
			var request message
			if decode(data, &request) != nil {
				request = message{}
			}
			if isSlow(request.Operation) == slow {
				return inst.answer(ctx, request)
			}
			if !slow {
				signal(slowSweeps)
			}
			return nil, errOtherSweep
		})
		inst.clients.wake() // for what this instance asked before it became the owner
	}
	repeat := func(slow bool, asked <-chan struct{}, due <-chan time.Time) {
		for {
			select {
			case <-asked:
			case <-due:
			case <-ended:
				return
			}
			sweep(slow)
		}
	}
	var slowServer sync.WaitGroup
	defer slowServer.Wait()
	slowServer.Go(func() { repeat(true, slowSweeps, nil) })
	ticker := time.NewTicker(sweepEvery)
	defer ticker.Stop()
	repeat(false, sweeps, ticker.C)
}

func (inst *Instance) answer(ctx context.Context, request message) ([]byte, error) {
	if op, known := operations[request.Operation]; known {
		return op.serve(ctx, inst, request)
	}
	return encodeMessage(message{Error: "the namespace's owner does not know this request: upgrade it"}, None{})
}
