package eventlog

import (
	"context"
	"errors"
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

// Read calls visit with each event, in the order of the log.
func (l Log) Read(ctx context.Context, visit func(Event)) error {
	return linefile.Read(ctx, l.Path, func(number int, line []byte, ended bool) {
		if e, ok := parse(line); ok {
			visit(e)
		} else if ended {
			l.OnDamage(number)
		}
	})
}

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

// Open waits for other appenders, and learns the ids in the log.
func (l Log) Open(ctx context.Context) (*Appender, error) {
	file, err := linefile.Open(ctx, l.Path, func(line []byte) bool { _, ok := parse(line); return ok })
	if err != nil {
		return nil, err
	}
	a := &Appender{file: file, ids: idSet{}}
	if err := l.Read(ctx, func(e Event) { a.ids.add(e.ID) }); err != nil {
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
