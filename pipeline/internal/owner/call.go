package owner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/internal/jsonobject"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
)

// A Method is a row of the table in methods.go, as a transport sees it.
type Method struct {
	Name          string
	OperatorsOnly bool
	call          func(inst *Instance, ctx context.Context, argument []byte) (reply any, err error)
}

// access says who may call a method.
type access uint8

const (
	operators access = iota // for a method that reads messages or changes things
	anyone
)

// onAnyInstance defines a method that runs on the instance that was called.
//
//nolint:unparam // A row of the table is a variable declaration, which needs a value.
func onAnyInstance(name string, who access, call func(*Instance, context.Context, []byte) (any, error)) Method {
	m := Method{Name: name, OperatorsOnly: who != anyone, call: call}
	Methods = append(Methods, m)
	return m
}

// onOwner defines a method that the namespace's owner carries out.
func onOwner[In, Out any](name string, who access, decode func([]byte) (In, error), newRequest func(In, *Out) *request) operation[In, Out] {
	op := newOperation(name, newRequest)
	onAnyInstance(name, who, func(inst *Instance, ctx context.Context, argument []byte) (any, error) {
		in, err := decode(argument)
		if err != nil {
			return nil, err
		}
		return op.Call(ctx, inst, in)
	})
	return op
}

// Call runs the method of that name on a JSON argument, and returns its JSON reply.
func (inst *Instance) Call(ctx context.Context, name string, argument []byte) ([]byte, error) {
	i := slices.IndexFunc(Methods, func(m Method) bool { return m.Name == name })
	if i < 0 {
		return nil, fmt.Errorf("%w %.64q", ErrUnknownMethod, name)
	}
	reply, err := Methods[i].call(inst, ctx, argument)
	if _, undecodable := errors.AsType[*jsonobject.Error](err); undecodable {
		return nil, withKind(ErrInvalid, err)
	} else if err != nil {
		return nil, err
	}
	return eventjson.Encode(reply)
}
