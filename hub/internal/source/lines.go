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

	"github.com/tinyhumansai/tinyeventqueues/hub/internal/orderedjson"
	"github.com/tinyhumansai/tinyeventqueues/internal/textfile"
)

// maxHeld is how many bad lines are held back while no line has been good.
const maxHeld = 1000

// A lineReader reads a source that is JSON Lines. It tells a bad line from two things
// that look like one: a last line that is still being written, and the wrong file.
type lineReader struct {
	mapper
	mapLine func(mapper, line) Record
	visit   func(Record) error

	// held are the bad lines that have not been reported yet. Every line of a wrong
	// file is bad, and one sentence says that better than a thousand warnings.
	held      []Record
	lastBad   int64
	sawGood   bool
	sawObject bool
	looksLike wrongFile // what the objects so far suggest that the file is instead
}

func readLines(ctx context.Context, path string, r *lineReader) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return r.read(ctx, path, file)
}

func (r *lineReader) read(ctx context.Context, path string, file io.Reader) error {
	in := bufio.NewReader(file)
	head, _ := in.Peek(len(sqliteMagic)) // The next read returns any error again.
	if what := identifyBinary(head); what != "" {
		return what
	}
	text := &endsReader{in: textfile.NewReader(in)}
	// broken is the latest line if it is not JSON, because it may be half written.
	var broken Record
	for values := textfile.NewValues(text); ; {
		value, err := values.Next()
		if errors.Is(err, io.EOF) {
			return r.finish(broken, text)
		}
		notJSON, isNotJSON := errors.AsType[*textfile.LineError](err)
		if err != nil && !isNotJSON {
			return fmt.Errorf("%s: %w", path, err)
		}
		if broken.Bad != nil {
			if err := r.add(broken); err != nil {
				return err
			}
		}
		if isNotJSON {
			broken, err = Record{Number: int64(notJSON.Line), Bad: errors.New(notJSON.Why)}, nil
		} else {
			broken, err = Record{}, r.add(r.mapValue(value))
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
}

func (r *lineReader) mapValue(value textfile.Value) Record {
	r.sawObject = true
	members, err := orderedjson.Parse(value.Data)
	record := Record{Bad: err}
	if err == nil {
		record = r.mapLine(r.mapper, line{value.Data, members})
	}
	if record.Bad != nil && r.looksLike == "" {
		r.looksLike = identifyObject(members, r.source)
	}
	record.Number = int64(value.Line)
	return record
}

// add reports a record, unless it is bad and the file may yet turn out to be the wrong one.
func (r *lineReader) add(record Record) error {
	if record.Bad != nil {
		if record.Number == r.lastBad {
			return nil // One report for a line is enough.
		}
		r.lastBad = record.Number
	}
	r.held = append(r.held, record)
	r.sawGood = r.sawGood || record.Bad == nil
	switch {
	case !r.sawGood && len(r.held) < maxHeld:
		return nil
	case !r.sawGood && r.looksLike != "":
		return r.looksLike
	}
	return r.reportHeld()
}

func (r *lineReader) reportHeld() error {
	for _, record := range r.held {
		if err := r.visit(record); err != nil {
			return err
		}
	}
	r.held = r.held[:0]
	return nil
}

// finish judges the last line if it is broken, and then the file as a whole.
func (r *lineReader) finish(broken Record, text *endsReader) error {
	startsAsJSON := text.first == '{' || text.first == '['
	if broken.Bad != nil {
		if text.last != '\n' && (r.sawGood || startsAsJSON && len(r.held) == 0) {
			return r.visit(Record{Number: broken.Number, Unfinished: true})
		}
		if err := r.add(broken); err != nil {
			return err
		}
	}
	switch {
	case r.sawGood, !r.sawObject && broken.Bad == nil: // An empty file is not a wrong one.
		return nil
	case r.looksLike != "":
		return r.looksLike
	case !startsAsJSON:
		return wrongFile("not JSON Lines")
	}
	return cmp.Or[error](r.reportHeld(), wrongFile("without one good line"))
}

// An endsReader notes the first byte that is not white space, and the last byte of all.
type endsReader struct {
	in          io.Reader
	first, last byte
}

func (r *endsReader) Read(p []byte) (int, error) {
	n, err := r.in.Read(p)
	if n > 0 {
		r.last = p[n-1]
	}
	if text := bytes.TrimSpace(p[:n]); r.first == 0 && len(text) > 0 {
		r.first = text[0]
	}
	return n, err
}
