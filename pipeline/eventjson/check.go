// Package eventjson checks, decodes and encodes events as contract 0.1 writes
// them.
//
// JSON libraries do the work, from the struct tags of package event, so a new
// optional field needs no change here. This package adds the contract's own
// rules and limits, and errors that give a path without quoting the payload. It is
// for programs that carry events and turns over a transport of their own.
package eventjson

import (
	"fmt"
	"slices"

	json "github.com/goccy/go-json/v2"

	"github.com/tinyhumansai/tinyeventqueues/internal/jsonobject"
	"github.com/tinyhumansai/tinyeventqueues/internal/portable"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// The limits on what comes in.
const (
	MaxEventBytes = 512 << 10           // one event, as [AppendEvent] writes it
	MaxEvents     = 10_000              // in one Ingest
	MaxDepth      = jsonobject.MaxDepth // levels of arrays and objects in raw
)

// An Error says where a payload is wrong, and why. It never quotes the payload.
type Error = jsonobject.Error

var kinds = []event.Kind{
	event.KindMessage, event.KindReply, event.KindMention, event.KindReaction,
	event.KindEdit, event.KindDelete, event.KindTrigger, event.KindNotification,
}

var (
	severities    = []event.Severity{event.SeverityInfo, event.SeverityWarning, event.SeverityError, event.SeverityCritical}
	alertStatuses = []event.AlertStatus{event.AlertFiring, event.AlertResolved}
)

// Check reports whether e can be sent to the host, and returns the length of
// what [AppendEvent] would write for it. The error is an [*Error].
//
// An empty or over-long id is no error here: the pipeline drops that one event
// as an invalid envelope, and takes its neighbours.
func Check(e *event.Event) (size int, err error) {
	if err := checkValues(e); err != nil {
		return 0, err
	}
	if len(e.Raw) > 0 {
		if err := portable.Check(e.Raw, MaxDepth); err != nil {
			return 0, &Error{Path: "raw", Why: err.Error()}
		}
	}
	var written byteCounter
	if err := json.MarshalWrite(&written, e, strictEncoding); err != nil {
		// With raw checked, only a string that is not UTF-8 can fail to encode.
		return 0, jsonobject.Explain[event.Event](err)
	}
	if written > MaxEventBytes {
		return 0, &Error{Why: fmt.Sprintf("the event is %d bytes as JSON, over the limit of %d KiB", written, MaxEventBytes>>10)}
	}
	return int(written), nil
}

// checkValues checks the fields that may hold only certain values.
func checkValues(e *event.Event) error {
	if err := oneOf("kind", e.Kind, kinds); err != nil {
		return err
	}
	if e.Severity != "" {
		if err := oneOf("severity", e.Severity, severities); err != nil {
			return err
		}
	}
	switch {
	case e.Alert == nil || *e.Alert == event.Alert{}:
		return nil
	case e.Alert.Key == "":
		return &Error{Path: "alert.key", Why: jsonobject.WhyMissing}
	}
	return oneOf("alert.status", e.Alert.Status, alertStatuses)
}

// oneOf checks the value of a field that holds one of the contract's enums.
func oneOf[T ~string](path string, value T, allowed []T) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	why := "must be one of " + string(allowed[0])
	for _, name := range allowed[1:] {
		why += ", " + string(name)
	}
	return &Error{Path: path, Why: why}
}

// A byteCounter is a writer that keeps only the number of bytes written.
type byteCounter int

func (c *byteCounter) Write(p []byte) (int, error) {
	*c += byteCounter(len(p))
	return len(p), nil
}
