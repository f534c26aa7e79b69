package owner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/internal/jsonobject"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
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

// object returns a decoder of an argument in which the given paths are required.
func object[In any](required ...string) func([]byte) (In, error) {
	return func(argument []byte) (In, error) { return jsonobject.Decode[In](argument, required...) }
}

// closedObject decodes an argument in which a misspelt key would widen what is selected.
func closedObject[In any](argument []byte) (In, error) { return jsonobject.DecodeClosed[In](argument) }

// decodeRedriveAll refuses unknown keys, since a misspelt "ids" would mean all.
func decodeRedriveAll(argument []byte) (Selection, error) {
	in, err := jsonobject.DecodeClosed[struct {
		IDs []string `json:"ids"`
	}](argument)
	return Selection{IDs: in.IDs, All: in.IDs == nil}, err
}

func decodePurgeDead(argument []byte) (Selection, error) {
	in, err := jsonobject.DecodeClosed[Selection](argument)
	if err == nil && in.All == (in.IDs != nil) {
		err = &jsonobject.Error{Why: `needs either "ids" or "all": true`}
	}
	return in, err
}

// decodeAddSilence refuses unknown keys in the silence, since a misspelt one would
// silence more than was meant.
func decodeAddSilence(argument []byte) (event.Silence, error) {
	in, err := jsonobject.Decode[struct {
		Silence json.RawMessage `json:"silence"`
	}](argument, "silence")
	if err != nil {
		return event.Silence{}, err
	}
	silence, err := jsonobject.DecodeClosed[event.Silence](in.Silence, "until_ms")
	if err == nil && silence.ID != "" {
		err = &jsonobject.Error{Path: "id", Why: "is given by the pipeline"}
	}
	return silence, jsonobject.Within("silence", err)
}

// callConfigure replaces pipeline.json, and keeps the other files.
func (inst *Instance) callConfigure(ctx context.Context, argument []byte) (any, error) {
	in, err := jsonobject.Decode[struct {
		Config json.RawMessage `json:"config"`
	}](argument, "config")
	if err != nil {
		return nil, err
	}
	file, err := config.ParsePipeline(in.Config)
	if err != nil {
		return nil, withKind(ErrBadConfig, err)
	}
	return map[string]bool{"applied": true}, inst.Configure(ctx, func(cfg *config.Config) { cfg.Pipeline = file })
}
