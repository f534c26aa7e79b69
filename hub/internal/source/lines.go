package source

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/tinyhumansai/tinyeventqueues/internal/textfile"
)

// maxHeld bounds the bad lines that wait to see whether the file is the right one.
const maxHeld = 1000

// A lineReader reads a source that is JSON Lines.
type lineReader struct {
	*mapper
	mapLine func(*mapper) Record
	visit   func(Record) error

	// Until one line is good, the file may be of another sort, whose every line
	// would be bad. One sentence says that better.
	proven    bool
	lines     int // given to emit
	looksLike wrongFile
	held      []Record
	// broken is the latest line if it is not JSON, as it may yet be finished.
	broken Record
}

func readLines(ctx context.Context, path string, m *mapper, mapLine func(*mapper) Record, visit func(Record) error) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	r := lineReader{mapper: m, mapLine: mapLine, visit: visit}
	err = r.read(ctx, f)
	if errors.Is(err, textfile.ErrUTF32) {
		return fmt.Errorf("%s: %w", path, err)
	}
	return err
}

func (r *lineReader) read(ctx context.Context, file io.Reader) error {
	in := bufio.NewReader(textfile.NewReader(file))
	head, err := in.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if what := identifyBinary(head); what != "" {
		return what
	}
	startsAsJSON := bytes.HasPrefix(bytes.TrimLeft(head, " \t\r\n["), []byte("{"))

	text := &lineCounter{in: in}
	for values := textfile.NewValues(text); ; {
		value, err := values.Next()
		if errors.Is(err, io.EOF) {
			return r.end(text.ended+1, startsAsJSON)
		}
		if err = cmp.Or(r.take(value, err), ctx.Err()); err != nil {
			return err
		}
	}
}

// take handles one result of [textfile.Values.Next].
func (r *lineReader) take(value textfile.Value, err error) error {
	var broken Record
	if bad, ok := errors.AsType[*textfile.LineError](err); ok {
		broken = Record{Number: int64(bad.Line), Bad: errors.New(bad.Why)}
	} else if err != nil {
		return err
	} else if err := r.data.Parse(value.Data); err != nil {
		broken = Record{Number: int64(value.Line), Bad: err}
	}
	if broken.Bad != nil && broken.Number == r.broken.Number {
		return nil // One report for a line is enough.
	}
	if r.broken.Bad != nil {
		if err := r.emit(r.broken); err != nil {
			return err
		}
	}
	if r.broken = broken; broken.Bad != nil {
		return nil
	}
	record := r.mapLine(r.mapper)
	record.Number = int64(value.Line)
	if record.Bad != nil && !r.proven && r.looksLike == "" {
		r.looksLike = identifyObject(&r.data, r.source)
	}
	return r.emit(record)
}

func (r *lineReader) emit(record Record) error {
	r.lines++
	r.held = append(r.held, record)
	r.proven = r.proven || record.Bad == nil
	if !r.proven && len(r.held) < maxHeld {
		return nil
	}
	if !r.proven && r.looksLike != "" {
		return r.looksLike
	}
	return r.release()
}

func (r *lineReader) release() error {
	for _, record := range r.held {
		if err := r.visit(record); err != nil {
			return err
		}
	}
	r.held = r.held[:0]
	return nil
}

// end judges the last line, and then the file. No newline ends openLine.
func (r *lineReader) end(openLine int64, startsAsJSON bool) error {
	if r.broken.Number == openLine && (r.proven || startsAsJSON && r.lines == 0) {
		return r.visit(Record{Number: openLine, Unfinished: true})
	}
	if r.broken.Bad != nil {
		r.held = append(r.held, r.broken)
	}
	switch {
	case r.proven || r.lines == 0 && r.broken.Bad == nil:
		return r.release()
	case r.looksLike != "":
		return r.looksLike
	case !startsAsJSON:
		return wrongFile("not JSON Lines")
	}
	return cmp.Or[error](r.release(), wrongFile("without one good line"))
}
