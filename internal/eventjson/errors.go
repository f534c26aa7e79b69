// Package eventjson checks, decodes and encodes events as contract 0.1 writes
// them.
//
// It is written by hand because the contract is stricter than Go's decoders,
// which match keys in any case, take null for any type and repair bad text, and
// because a host that fails to parse a frame never hears from the module again.
package eventjson

import (
	"errors"
	"strconv"
)

// The limits on what comes in.
const (
	MaxEventBytes = 512 << 10 // one event, as [AppendEvent] writes it
	MaxEvents     = 10_000    // in one Ingest
	MaxDepth      = 100       // levels of arrays and objects in raw
)

// An Error says where a payload is wrong, and why. It never quotes the payload.
type Error struct {
	Path string // such as events[3].sender.id; empty for the whole value
	Why  string
}

func (e *Error) Error() string {
	if e.Path == "" {
		return e.Why
	}
	return e.Path + ": " + e.Why
}

// Within returns err with its path continued from parent. Errors of other
// types, and nil, pass through.
func Within(parent string, err error) error {
	if err == nil {
		return nil
	}
	var e *Error
	switch {
	case !errors.As(err, &e):
		return err
	case e.Path == "" || e.Path[0] == '[':
		return &Error{Path: parent + e.Path, Why: e.Why}
	}
	return &Error{Path: parent + "." + e.Path, Why: e.Why}
}

func withinElement(i int, err error) error {
	return Within("["+strconv.Itoa(i)+"]", err)
}

func because(why string) error { return &Error{Why: why} }

// WhyMissing is the Why of an [Error] for a required field that is absent.
const WhyMissing = "is required"

const (
	whyUTF8 = "holds invalid UTF-8"
	whyKind = "must be one of message, reply, mention, reaction, edit, delete, trigger, notification"
)
