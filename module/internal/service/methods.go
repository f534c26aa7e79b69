package service

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tinyhumansai/tinyeventqueues/bus"
	"github.com/tinyhumansai/tinyeventqueues/pipeline"
)

// methods puts each of the pipeline's methods on the bus.
func (s *Service) methods() bus.Methods {
	served := bus.Methods{}
	for _, m := range pipeline.Methods() {
		served[m.Name] = func(ctx context.Context, call *bus.Call) (any, error) {
			if m.OperatorsOnly {
				if err := s.checkOperator(ctx, call.Sender, m.Name); err != nil {
					return nil, err
				}
			}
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

// checkOperator fails unless sender owns the Host name or one of the operators' names.
// The broker sets each call's sender, so it cannot be forged. It is asked every
// time, because a name can change hands.
func (s *Service) checkOperator(ctx context.Context, sender, method string) error {
	for _, name := range append([]string{HostName}, s.current.Load().Operators...) {
		if name == sender {
			return nil
		}
		owner, err := s.peer.NameOwner(ctx, name)
		if err != nil {
			return fmt.Errorf("asking who the operators are: %w", err)
		}
		if owner != "" && owner == sender {
			return nil
		}
	}
	return fmt.Errorf(`not an operator: only the owner of %s, or of a name in the init blob's "operators", may call %s`, HostName, method)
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
