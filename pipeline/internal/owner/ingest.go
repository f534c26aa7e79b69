package owner

import (
	"context"
	"errors"
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/internal/jsonobject"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/engine"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/policy"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/stage/ingress"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/normalize"
)

// discordRoles remembers the Discord roles of each bot. It is process-wide, because Discord sends
// them once for each connection, and the host's connection outlives a reinitialize of the pipeline.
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

// prepare does the work on a call's events that needs no state and has to come before
// they are stored.
func (inst *Instance) prepare(events []event.Event) (arrivals []engine.Arrival, err error) {
	defer failOnPanic(&err)
	arrivals = make([]engine.Arrival, len(events))
	mapping := inst.policy.Load().Attention.Composio
	var e event.Event // Arrive makes the copy that is kept.
	for i := range events {
		e = normalize.Unwrap(events[i], mapping)
		size, err := eventjson.Check(&e)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrInvalid, jsonobject.Within(fmt.Sprintf("events[%d]", i), err))
		}
		arrivals[i] = ingress.Arrive(&e, size)
		arrivals[i].Analysis.Features()
	}
	return arrivals, nil
}

func storeArrivals(in []engine.Arrival, out *[]event.IngestResult) *request {
	for i, a := range in {
		if a.Analysis == nil { // The event came through the inbox.
			in[i] = ingress.Arrive(a.Event, a.Size)
		}
	}
	*out = make([]event.IngestResult, 0, len(in))
	return &request{
		ingests:   true,
		task:      engine.Task{Run: func(s *engine.State) (bool, error) { return s.Ingest(in, out) }},
		meanwhile: func(inst *Instance) { inst.readAhead(in) },
	}
}

// readAhead reads the texts of events that the loop is busy storing, so that it finds
// them read when it comes to judge them. Most of what people say is never scored, so
// that is left for the loop to ask for.
func (inst *Instance) readAhead(arrivals []engine.Arrival) {
	defer failOnPanic(new(error)) // The loop meets the same fault, and reports it.
	words := inst.policy.Load().Lexicon
	for _, a := range arrivals {
		if !policy.IsPerson(a.Event) && !inst.standby.Load() {
			a.Analysis.Reading(words)
		}
	}
}

func (inst *Instance) callIngest(ctx context.Context, argument []byte) (any, error) {
	events, err := eventjson.DecodeIngest(argument)
	if err != nil {
		return nil, err
	}
	return inst.ingestDecoded(ctx, events)
}

func (inst *Instance) callIngestRaw(ctx context.Context, argument []byte) (any, error) {
	payload, err := normalize.ParseRequest(argument, normalize.Request{Mapping: inst.policy.Load().Attention.Composio, Roles: &discordRoles})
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
