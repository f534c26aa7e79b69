package source

import (
	"bufio"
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

const notJSON wrongFile = "not JSON Lines"

// A lineReader reads a source that is JSON Lines. It tells a bad line from two things
// that look like one: a last line that is still being written, and the wrong file.
type lineReader struct {
	mapper
	mapLine func(mapper, orderedjson.Object) Record
	visit   func(Record) error

	// held are the bad lines that have not been reported yet. Every line of a wrong
	// file is bad, and one sentence says that better than a thousand warnings.
	held      []Record
	lastBad   int64
	sawGood   bool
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
	verdict := wrongFile("") // on the file, if no line turns out good
	for object, err := range textfile.Objects(in) {
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if object.Unfinished && len(r.held) == 0 {
			if err := r.visit(Record{Number: int64(object.Line), Unfinished: true}); err != nil {
				return err
			}
			continue // A line that was cut short may have run over a whole one.
		}
		if errors.Is(object.Bad, textfile.ErrNotObject) {
			verdict = cmp.Or(verdict, notJSON)
		}
		verdict = cmp.Or(verdict, "without one good line")
		if err := cmp.Or(r.add(r.mapObject(object)), ctx.Err()); err != nil {
			return err
		}
	}
	switch {
	case r.sawGood, verdict == "": // An empty file is not a wrong one.
		return nil
	case r.looksLike != "", verdict == notJSON:
		return cmp.Or(r.looksLike, notJSON)
	}
	return cmp.Or[error](r.reportHeld(), verdict)
}

func (r *lineReader) mapObject(object textfile.Object) Record {
	members, err := orderedjson.Split(object.Data)
	record := Record{Bad: cmp.Or(object.Bad, err)}
	if record.Bad == nil {
		record = r.mapLine(r.mapper, members)
	}
	if record.Bad != nil && r.looksLike == "" {
		r.looksLike = identifyObject(members, r.source)
	}
	record.Number = int64(object.Line)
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
