package bus

import (
	"errors"
	"fmt"
)

var (
	// ErrClosed is returned by a call on a peer that has closed or lost its
	// transport. The call may have been sent.
	ErrClosed = errors.New("the bus connection is closed")

	// ErrHalfClosed is returned by a [Transport] whose broker has stopped
	// delivering, and still takes frames. The peer's own calls then fail at once
	// with ErrClosed, and its methods can still reply.
	ErrHalfClosed = errors.New("the broker has stopped delivering")

	// ErrNoOwner matches the broker's own word that a call reached nobody. A peer
	// that fails with the same [ErrorName] does not match it.
	ErrNoOwner = errors.New("nobody is at that name")

	// ErrUnsendable is returned by a call that was not sent, because its frame
	// is too large or a host could not parse it.
	ErrUnsendable = errors.New("cannot be sent on the bus")
)

// An ErrorName says what kind of [Error] a reply is. A service may have dotted
// names of its own. A name is itself an error, for use with [errors.Is].
type ErrorName string

func (n ErrorName) Error() string { return string(n) }

const builtIn = "ai.tinyhumans.tinybus.Error."

// The built-in error names that a peer or a broker raises.
const (
	UnknownObject    ErrorName = builtIn + "UnknownObject"
	UnknownInterface ErrorName = builtIn + "UnknownInterface"
	UnknownMethod    ErrorName = builtIn + "UnknownMethod"
	BadArguments     ErrorName = builtIn + "BadArguments"
	Failed           ErrorName = builtIn + "Failed"
	ModulePanicked   ErrorName = builtIn + "ModulePanicked"
	Backpressure     ErrorName = builtIn + "Backpressure"

	NameHasNoOwner    ErrorName = builtIn + "NameHasNoOwner"
	NameTaken         ErrorName = builtIn + "NameTaken"
	NotAttested       ErrorName = builtIn + "NotAttested"
	Protocol          ErrorName = builtIn + "Protocol"
	ModuleUnavailable ErrorName = builtIn + "ModuleUnavailable"
)

// An Error is an error reply. A [Method] returns one to choose the name, and
// any other error that it returns is sent as [Failed].
type Error struct {
	Name    ErrorName
	Message string // prose, without the values of arguments

	unrouted bool
}

// Errorf returns an [Error] with a formatted message.
func Errorf(name ErrorName, format string, args ...any) error {
	return &Error{Name: name, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return string(e.Name) + ": " + e.Message }

// Is reports whether target is e's [ErrorName], or [ErrNoOwner] where that holds.
func (e *Error) Is(target error) bool {
	return target == error(e.Name) || (e.unrouted && target == ErrNoOwner)
}
