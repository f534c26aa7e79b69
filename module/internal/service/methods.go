package service

import (
	"context"
	"errors"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/internal/eventjson"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
)

// A request is one call, with the pipeline that is to serve it.
type request struct {
	*state
	service  *Service
	argument []byte
}

// methods lists contract 0.1's six first, in its order.
var methods = []struct {
	name  string
	serve func(request, context.Context) (any, error)
}{
	{"Ingest", request.ingest},
	{"Configure", request.configure},
	{"Stats", request.stats},
	{"ListDead", request.listDead},
	{"Redrive", request.redrive},
	{"Drain", request.drain},
	{"IngestRaw", request.ingestRaw},
	{"Explain", request.explain},
	{"GetDead", request.getDead},
	{"RedriveAll", request.redriveAll},
	{"PurgeDead", request.purgeDead},
	{"AddSilence", request.addSilence},
	{"ListSilences", request.listSilences},
	{"RemoveSilence", request.removeSilence},
}

func (s *Service) methods() bus.Methods {
	served := bus.Methods{}
	for _, m := range methods {
		served[m.name] = func(ctx context.Context, call *bus.Call) (any, error) {
			args, err := call.Args(1)
			if err != nil {
				return nil, err
			}
			for {
				now, err := s.opened()
				if err != nil {
					return nil, err
				}
				r := request{now, s, args[0]}
				reply, err := m.serve(r, ctx)
				if !errors.Is(err, pipeline.ErrClosed) {
					return reply, nameError(err)
				}
				// A call that a reinitialize has overtaken goes to the new pipeline.
				if err := s.awaitSuccessor(ctx, r.pipeline); err != nil {
					return nil, err
				}
			}
		}
	}
	return served
}

// nameError marks the errors that a resend cannot mend. The rest go as Failed.
func nameError(err error) error {
	if _, undecodable := errors.AsType[*eventjson.Error](err); undecodable || errors.Is(err, pipeline.ErrInvalid) {
		return badArguments(err)
	}
	return err
}

func badArguments(err error) error {
	return &bus.Error{Name: bus.BadArguments, Message: err.Error()}
}

// list keeps an empty list from being written as null, which a host refuses.
func list[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
