package engine

import (
	"fmt"
	"runtime/debug"
)

// A Panic is a fault in the engine or its store. The panic's value is left
// out, since it might hold an event's text.
type Panic struct {
	Stack []byte
	kind  string
}

// NewPanic describes a value that was just recovered.
func NewPanic(value any) *Panic { return &Panic{Stack: debug.Stack(), kind: fmt.Sprintf("%T", value)} }

func (p *Panic) Error() string { return "internal fault: a panic of type " + p.kind }

// dropOnFailure is deferred. It turns a panic into an error, and after any
// error forgets the state, which may be ahead of the store.
func (e *Engine) dropOnFailure(err *error) {
	if value := recover(); value != nil {
		*err = NewPanic(value)
	}
	if *err != nil {
		e.state = nil
		e.deliveries.Dropped()
	}
}
