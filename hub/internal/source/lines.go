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
	"regexp"

	"github.com/tinyhumansai/tinyeventqueues/internal/textfile"
)

var (
	errNoObject = errors.New("expected a JSON object")
	errTooLong  = fmt.Errorf("the line is over the limit of %d MiB", textfile.MaxValueBytes>>20)

	// spread matches the start of an array of objects, or of an indented object.
	spread     = regexp.MustCompile(`^\s*(\[\s*[{\]]|\{[ \t]*[\r\n])`)
	objectOpen = regexp.MustCompile(`^[\s\[]*(\{|$)`)
)

// A lineReader reads a source that is JSON Lines.
type lineReader struct {
	*mapper
	mapLine func(*mapper) Record
	sorter
}

func readLines(ctx context.Context, path string, m *mapper, mapLine func(*mapper) Record, visit func(Record) error) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	r := lineReader{m, mapLine, sorter{visit: visit}}
	err = r.read(ctx, f)
	if errors.Is(err, textfile.ErrUTF32) {
		return fmt.Errorf("%s: %w", path, err)
	}
	return err
}

func (r *lineReader) read(ctx context.Context, file io.Reader) error {
	raw := bufio.NewReader(file)
	head, err := raw.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if what := identifyBinary(head); what != "" { // before its zeros pass for UTF-16
		return what
	}
	text := &lineCounter{in: textfile.NewReader(raw)}
	in := bufio.NewReaderSize(text, 64<<10)
	if head, err = in.Peek(headBytes); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	startsAsJSON := objectOpen.Match(head)
	if spread.Match(head) {
		err = r.readValues(ctx, in, 0)
	} else {
		err = r.readEachLine(ctx, in)
	}
	if err != nil {
		return err
	}
	return r.end(text.ended+1, startsAsJSON)
}

// readEachLine judges each line by itself, so that a bad one hides no other.
func (r *lineReader) readEachLine(ctx context.Context, in *bufio.Reader) error {
	var line []byte
	for number, more := int64(1), true; more; number++ {
		var err error
		if line, more, err = readLine(in, line[:0]); err != nil {
			return err
		}
		line = bytes.TrimSuffix(line, []byte("\n"))
		switch {
		case len(line) > textfile.MaxValueBytes:
			err = r.unparsed(number, errTooLong)
		case len(bytes.Trim(line, " \t\x1a\uFEFF")) == 0: // 0x1A ends a DOS file
		case r.data.Parse(line) == nil:
			err = r.parsed(number)
		case bytes.IndexByte(line, '{') < 0 || bytes.IndexByte(line, 0) >= 0:
			err = r.unparsed(number, errNoObject)
		default: // It may hold two objects, or one and a comma.
			err = r.readValues(ctx, bytes.NewReader(line), number-1)
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// readLine appends the next line to dst, or enough to show that it is too long.
func readLine(in *bufio.Reader, dst []byte) (line []byte, more bool, err error) {
	for {
		part, err := in.ReadSlice('\n')
		if len(dst) <= textfile.MaxValueBytes {
			dst = append(dst, part...)
		}
		if errors.Is(err, io.EOF) {
			return dst, false, nil
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return dst, true, err
		}
	}
}

// readValues reads objects however they are laid out, after linesBefore lines.
func (r *lineReader) readValues(ctx context.Context, in io.Reader, linesBefore int64) error {
	for values := textfile.NewValues(in); ; {
		value, err := values.Next()
		bad, isBad := errors.AsType[*textfile.LineError](err)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case isBad:
			err = r.unparsed(linesBefore+int64(bad.Line), errors.New(bad.Why))
		case err == nil:
			if number, why := linesBefore+int64(value.Line), r.data.Parse(value.Data); why != nil {
				err = r.unparsed(number, why)
			} else {
				err = r.parsed(number)
			}
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
}

// parsed maps the object in r.data.
func (r *lineReader) parsed(number int64) error {
	record := r.mapLine(r.mapper)
	record.Number = number
	if record.Bad != nil && r.looksLike == "" {
		r.looksLike = identifyObject(&r.data, r.source)
	}
	return r.add(record)
}
