package eventlog

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/linefile"
	"github.com/tinyhumansai/tinyeventqueues/internal/printable"
)

// FileName is the name of the log in the artifact root.
const FileName = "_event-log.jsonl"

// A Log is a file of events.
type Log struct {
	Path string
	// OnDamage is told of each line that is no event. Such a line is passed over.
	OnDamage func(line int)
}

// A Location says where in the log an event is. It holds for good, as the log only grows.
type Location struct {
	offset int64
	size   int
}

// Read calls visit with each event, in the order of the log.
func (l Log) Read(ctx context.Context, visit func(Event, Location)) error {
	return linefile.Read(ctx, l.Path, func(line linefile.Line) {
		if e, ok := parse(line.Text); ok {
			visit(e, Location{line.Offset, line.Size})
		} else if line.Ended {
			l.OnDamage(line.Number)
		}
	})
}

// BlockedTasks returns the ids of the tasks that were ever blocked. It is much quicker
// than Read, because it decodes only the lines that have the word.
func (l Log) BlockedTasks(ctx context.Context) (map[string]bool, error) {
	ids := map[string]bool{}
	err := linefile.Read(ctx, l.Path, func(line linefile.Line) {
		if bytes.Contains(line.Text, []byte(Blocked)) {
			if e, _ := parse(line.Text); e.Type == Blocked {
				ids[e.TaskID] = true
			}
		}
	})
	return ids, err
}

// Lock waits for an ingest that is under way, and holds off others until unlock is called.
func (l Log) Lock(ctx context.Context) (unlock func(), err error) {
	lock, err := linefile.Lock(ctx, l.Path)
	return func() { _ = lock.Close() }, err
}

// A Reader reads events at their locations.
type Reader struct{ file *os.File }

// OpenReader opens the log for reading single events.
func (l Log) OpenReader() (*Reader, error) {
	file, err := os.Open(l.Path)
	return &Reader{file}, err
}

// Read returns the event at a location.
func (r *Reader) Read(at Location) (Event, error) {
	line, err := linefile.ReadAt(r.file, at.offset, at.size)
	if e, ok := parse(line); ok && err == nil {
		return e, nil
	}
	return Event{}, fmt.Errorf("read %s: %w", r.file.Name(), cmp.Or(err, errors.New("it was rewritten meanwhile")))
}

// Close closes the file.
func (r *Reader) Close() error { return r.file.Close() }

// An idSet holds ids as numbers, which take little room and no time to collect.
type idSet map[uint64]struct{}

// add reports whether id is new. An id of another form equals none of ours.
func (s idSet) add(id string) bool {
	n, err := strconv.ParseUint(id, 16, 64)
	if err != nil {
		return true
	}
	before := len(s)
	s[n] = struct{}{}
	return len(s) > before
}

// An Appender adds events to a log, which it has to itself until it is closed.
type Appender struct {
	file *linefile.Writer
	ids  idSet
}

// Open waits for other appenders, and learns the ids in the log. It shows each event
// there to visit.
func (l Log) Open(ctx context.Context, visit func(*Event)) (*Appender, error) {
	file, err := linefile.Open(ctx, l.Path, func(line []byte) bool { _, ok := parse(line); return ok })
	if err != nil {
		return nil, err
	}
	a := &Appender{file: file, ids: idSet{}}
	err = l.Read(ctx, func(e Event, _ Location) {
		a.ids.add(e.ID)
		visit(&e)
	})
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return a, nil
}

// Add appends e unless its id is in the log, and reports whether it did.
func (a *Appender) Add(e *Event) (bool, error) {
	if !a.ids.add(e.ID) {
		return false, nil
	}
	line, err := e.MarshalJSON()
	if err != nil {
		return false, err
	}
	// Python's splitlines would break the line at a bare U+0085 or U+2028.
	return true, a.file.Append(printable.AppendJSON(nil, line))
}

// Close makes the events durable.
func (a *Appender) Close() error { return a.file.Close() }
