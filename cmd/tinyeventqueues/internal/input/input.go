// Package input reads events from the files, pipes and journals that a command
// is given, or makes them from platforms' payloads.
package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/tinyhumansai/tinyeventqueues/internal/textfile"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/config"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/journal"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/normalize"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// A BadLine is a part of the input that gives no event. Reading goes on after it.
type BadLine struct {
	File string
	Line int
	Err  error
}

func (e *BadLine) Error() string { return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err) }
func (e *BadLine) Unwrap() error { return e.Err }

// A Reader reads events.
type Reader struct {
	// Paths names the files and journals to read. The path "-" stands for standard input.
	Paths []string
	Stdin io.Reader
	// Request is how to read each object as a payload. With no Format the
	// objects are events, and with the format [Requests] they bring their own.
	Request normalize.Request
	// Mappings, if set, gives the Composio mappings in force, which replace Request's.
	Mappings func() []config.Mapping
	// Now gives each payload's time of receipt.
	Now func() int64
	// Warn is told of gaps in a journal.
	Warn func(message string)
	// OnJournal, if set, is called before each journal is read. The outcomes that the
	// journal records are added to the map that it returns.
	OnJournal func() journal.Endings

	roles normalize.Roles
}

// Name returns what to call path in a message.
func Name(path string) string {
	if path == Stdin {
		return "(standard input)"
	}
	return path
}

// Events yields the events of each path in turn. Any error but a [*BadLine] is
// the last. When ctx ends, what has been taken from a pipe is still yielded.
func (r *Reader) Events(ctx context.Context) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		for _, path := range r.Paths {
			if err := r.read(ctx, path, yield); err != nil {
				if !errors.Is(err, errStopped) {
					yield(event.Event{}, err)
				}
				return
			}
		}
	}
}

// errStopped says that the consumer wants no more.
var errStopped = errors.New("stopped")

func (r *Reader) read(ctx context.Context, path string, yield func(event.Event, error) bool) error {
	if path == Stdin {
		return r.readValues(ctx, Name(path), r.Stdin, yield)
	}
	if r.Request.Format == "" && isJournal(path) {
		return r.readJournal(path, yield)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return r.readValues(ctx, path, file, yield)
}

func (r *Reader) readValues(ctx context.Context, name string, in io.Reader, yield func(event.Event, error) bool) error {
	for object, err := range textfile.Objects(&interruptible{ctx: ctx, in: in}) {
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		events, err := r.decode(object)
		if err != nil && !yield(event.Event{}, &BadLine{name, object.Line, err}) {
			return errStopped
		}
		for _, e := range events {
			if !yield(e, nil) {
				return errStopped
			}
		}
	}
	return nil
}

func (r *Reader) decode(object textfile.Object) ([]event.Event, error) {
	if object.Bad != nil {
		return nil, object.Bad
	}
	data := object.Data
	if r.Request.Format != "" {
		return r.normalize(data)
	}
	e, err := eventjson.DecodeEvent(data)
	if err == nil {
		return []event.Event{e}, nil
	}
	if !journal.IsRecord(data) {
		return nil, err
	}
	record, err := journal.Parse(data)
	if record.Event == nil {
		return nil, err
	}
	return []event.Event{*record.Event}, nil
}
