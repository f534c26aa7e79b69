package service

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
)

// methods puts each of the pipeline's methods on the bus.
func (s *Service) methods() bus.Methods {
	served := bus.Methods{}
	for _, m := range pipeline.Methods() {
		served[m.Name] = func(ctx context.Context, call *bus.Call) (any, error) {
			args, err := call.Args(1)
			if err != nil {
				return nil, err
			}
			reply, err := s.call(ctx, m.Name, args[0])
			// Contract 0.1 has a name only for this kind of error. The rest go as Failed.
			if errors.Is(err, pipeline.ErrInvalid) {
				return nil, &bus.Error{Name: bus.BadArguments, Message: err.Error()}
			}
			return json.RawMessage(reply), err
		}
	}
	return served
}

// call runs a method on the current pipeline, or on the next if a reinitialize
// replaces it meanwhile.
func (s *Service) call(ctx context.Context, method string, argument []byte) ([]byte, error) {
	for {
		now, err := s.opened()
		if err != nil {
			return nil, err
		}
		reply, err := now.pipeline.Call(ctx, method, argument)
		if !errors.Is(err, pipeline.ErrClosed) {
			return reply, err
		}
		if err := s.awaitSuccessor(ctx, now.pipeline); err != nil {
			return nil, err
		}
	}
}
