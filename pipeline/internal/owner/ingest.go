package owner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/tinyhumansai/tinyeventqueues/internal/jsonobject"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ingress"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/normalize"
)

// discordRoles outlives any one pipeline, as the host's connection to Discord does.
var discordRoles normalize.Roles

// Ingest unwraps and checks events, and has the owner store them.
func (inst *Instance) Ingest(ctx context.Context, events []event.Event) ([]event.IngestResult, error) {
	if len(events) > eventjson.MaxEvents {
		return nil, fmt.Errorf("%w: events: %d are over the limit of %d in one call", ErrInvalid, len(events), eventjson.MaxEvents)
	}
	arrivals, err := inst.prepare(events)
	if err != nil {
		return nil, err
	}
	results, err := ingest.local(ctx, inst, arrivals)
	if errors.Is(err, errStandby) {
		return inst.forwardArrivals(ctx, arrivals)
	}
	return results, err
}

// leastShare is the fewest events that are worth a goroutine of their own.
const leastShare = 16

// prepare does all the work on a call's events that needs no state, so that the loop is
// spared it. A large call is shared between the processors. The error is the first event's.
func (inst *Instance) prepare(events []event.Event) ([]engine.Arrival, error) {
	arrivals := make([]engine.Arrival, len(events))
	shares := max(1, min(len(events)/leastShare, runtime.GOMAXPROCS(0)))
	errs, p := make([]error, shares), inst.policy.Load()
	prepareShare := func(share int) {
		defer failOnPanic(&errs[share])
		for i := len(events) * share / shares; i < len(events)*(share+1)/shares; i++ {
			e := normalize.Unwrap(events[i], p.Attention.Composio)
			size, err := eventjson.Check(&e)
			if err != nil {
				errs[share] = fmt.Errorf("%w: %w", ErrInvalid, jsonobject.Within(fmt.Sprintf("events[%d]", i), err))
				return
			}
			arrivals[i] = ingress.Arrive(&e, size)
			if !inst.standby.Load() { // A standby passes the events on to the owner.
				arrivals[i].Analysis.Prepare(p)
			}
		}
	}
	var others sync.WaitGroup
	for share := 1; share < shares; share++ {
		others.Go(func() { prepareShare(share) })
	}
	prepareShare(0)
	others.Wait()
	return arrivals, cmp.Or(errs...)
}

func storeArrivals(in []engine.Arrival, out *[]event.IngestResult) *request {
	*out = make([]event.IngestResult, 0, len(in))
	return &request{ingests: true, task: engine.Task{Run: func(s *engine.State) (bool, error) { return s.Ingest(in, out) }}}
}

func (inst *Instance) callIngest(ctx context.Context, argument []byte) (any, error) {
	events, err := eventjson.DecodeIngest(argument)
	if err != nil {
		return nil, err
	}
	return inst.ingestDecoded(ctx, events)
}

func (inst *Instance) callIngestRaw(ctx context.Context, argument []byte) (any, error) {
	payload, err := normalize.ParseRequest(argument, normalize.Request{Mapping: inst.config.Load().Attention.Composio, Roles: &discordRoles})
	if err != nil {
		return nil, err
	}
	events, err := normalize.Events(payload)
	if err != nil {
		return nil, withKind(ErrInvalid, err)
	}
	return inst.ingestDecoded(ctx, events)
}

type ingested struct {
	Results []event.IngestResult `json:"results"`
}

func (inst *Instance) ingestDecoded(ctx context.Context, events []event.Event) (reply ingested, err error) {
	if inst.interceptIngest != nil {
		reply.Results, err = inst.interceptIngest(ctx, events...)
	} else {
		reply.Results, err = inst.Ingest(ctx, events)
	}
	return reply, err
}
