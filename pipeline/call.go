package pipeline

import (
	"context"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/owner"
)

// A Method is something that [Pipeline.Call] can run.
type Method struct {
	Name string
	// OperatorsOnly is set if the method reads messages or changes things. Call does
	// not know who is calling, so the transport must check this.
	OperatorsOnly bool
}

// Methods lists every method, with contract 0.1's six first.
func Methods() []Method {
	methods := make([]Method, len(owner.Methods))
	for i, m := range owner.Methods {
		methods[i] = Method{Name: m.Name, OperatorsOnly: m.OperatorsOnly}
	}
	return methods
}

// Call runs a method for a transport, such as a bus or an HTTP server. The argument
// and the reply are the JSON objects of the bus method with that name.
//
// A transport can tell errors apart with [errors.Is]. After [ErrUnknownMethod],
// [ErrInvalid], [ErrBadConfig] or [ErrUnknownID], the same call would fail again.
// After any other error, such as [ErrBacklogFull], it may succeed later.
func (p *Pipeline) Call(ctx context.Context, method string, argument []byte) (reply []byte, err error) {
	return p.instance.Call(ctx, method, argument)
}
