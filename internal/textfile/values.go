package textfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/goccy/go-json/jsontext"
	"github.com/tidwall/gjson"
	"github.com/tinyhumansai/tinyeventqueues/internal/portable"
)

// MaxValueBytes is the largest value that [Values] holds in memory.
const MaxValueBytes = 16 << 20

const byteOrderMark = "\uFEFF"

// A Value is one JSON object. Its syntax has been checked, but invalid UTF-8 and
// repeated keys are left for its decoder, which can name the field.
type Value struct {
	Line int    // where it starts, from 1
	Data []byte // valid until the next call of Next
}

// A LineError says that a line starts no whole object. Reading can go on.
type LineError struct {
	Line int
	Why  string
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Why) }

// Values splits text into JSON objects, whether they stand one to a line, are
// indented over many, or are the elements of an array. It returns each as soon
// as it is complete, and holds only one at a time.
type Values struct {
	text    window
	decoder jsontext.Decoder
	limit   int // on the size of a value

	indent   int // of the current line
	inArray  bool
	damaged  bool   // the array's end may have been skipped
	skipBad  func() // moves past the value that was last reported as bad
	failedAt int64  // the furthest offset at which a value has turned out bad
}

// NewValues returns the objects in r, which may be in any encoding that
// [NewReader] reads.
func NewValues(r io.Reader) *Values {
	return &Values{text: window{in: NewReader(r)}, limit: MaxValueBytes}
}

// Next returns the next object, or [io.EOF]. After a [*LineError] it goes on
// with the next object; any other error is final.
func (v *Values) Next() (Value, error) {
	if v.skipBad != nil {
		v.skipBad()
		v.skipBad, v.damaged = nil, true
	}
	for {
		c, ok := v.text.at(0)
		line := v.text.newlines + 1
		switch {
		case !ok && errors.Is(v.text.err, io.EOF) && v.inArray && !v.damaged:
			v.inArray = false
			return Value{}, &LineError{line, "invalid JSON: the array is never closed"}
		case !ok:
			return Value{}, v.text.err
		case v.text.consumed == 0 && wronglyEncoded(v.text.buf):
			return Value{}, ErrEncoding
		case c == '\n':
			v.nextLine()
		case c == '[' && !v.inArray, c == ']' && v.inArray:
			v.inArray, v.damaged = c == '[', false
			v.text.consume(1)
		case c == ' ', c == '\t', c == '\r', c == ',', c == '\x1e', c == '\x1a':
			v.text.consume(1) // the last two: RFC 7464's separator, and the end of a DOS file
		case v.text.hasPrefix(byteOrderMark):
			v.text.consume(len(byteOrderMark)) // files that were joined each keep theirs
		case c == '{' || v.inArray:
			return v.value(line)
		default:
			v.nextLine()
			return Value{}, &LineError{line, "expected a JSON object"}
		}
	}
}

// value decodes the value that starts here, on the given line.
func (v *Values) value(line int) (Value, error) {
	in := &peeker{window: &v.text, limit: v.limit}
	if v.text.consumed < v.failedAt {
		// A bad value ran over this text. Reading only one line of it now keeps
		// many lines that never close from each being read to the end.
		if end := bytes.IndexByte(v.text.buf[:v.failedAt-v.text.consumed], '\n'); end >= 0 {
			in.limit = end
		}
	}
	v.decoder.Reset(in, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	data, err := v.decoder.ReadValue()
	if err == nil {
		v.text.consume(len(data))
		if data.Kind() != '{' {
			return Value{}, &LineError{line, "expected a JSON object"}
		}
		return Value{Line: line, Data: data}, nil
	}
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok || in.read == len(v.text.buf) && v.text.err != nil && !errors.Is(v.text.err, io.EOF) {
		return Value{}, cmp.Or(v.text.err, err) // The input failed, and the value may be valid.
	}

	good := v.text.buf[:min(int(syntax.ByteOffset), in.read)]
	v.failedAt = max(v.failedAt, v.text.consumed+int64(len(good)))
	why, lines := portable.Explain(err).Error(), bytes.Count(good, []byte("\n"))
	v.skipBad = v.skipIndented
	switch {
	case in.read == v.limit:
		why = fmt.Sprintf("the value is over the limit of %d MiB", MaxValueBytes>>20)
	case lines == 0:
		v.skipBad = func() { v.skipWithinLine(len(good)) }
	case !errors.Is(err, io.ErrUnexpectedEOF):
		why = fmt.Sprintf("invalid JSON: the value that starts here goes wrong on line %d", line+lines)
	}
	return Value{}, &LineError{line, why}
}

// skipWithinLine moves past a value that goes wrong on its first line, after good
// bytes. It goes by brackets alone, so that the rest of an array on that line is read.
func (v *Values) skipWithinLine(good int) {
	end := good
	for c, ok := v.text.at(end); ok && c != '\n' && end < good+chunkSize; c, ok = v.text.at(end) {
		end++
	}
	first := gjson.GetBytes(v.text.buf[:end], "..0") // the first of several values
	if !first.IsObject() {
		v.nextLine()
		return
	}
	v.text.consume(len(first.Raw))
}

// skipIndented moves past a bad value of several lines, to the next object that is
// indented no further than it and so is no part of it.
func (v *Values) skipIndented() {
	limit := v.indent + len("[")
	for v.nextLine() {
		if v.text.hasPrefix("[") && v.indent == 0 {
			v.inArray = false
			return
		}
		if v.text.hasPrefix("{") && v.indent <= limit || v.text.hasPrefix(byteOrderMark) {
			return
		}
	}
}

// nextLine moves to the next line and past its indentation, and reports whether there is one.
func (v *Values) nextLine() bool {
	for c := byte(0); c != '\n'; c = v.text.consume(1)[0] {
		if _, ok := v.text.at(0); !ok {
			return false
		}
	}
	for v.indent = 0; v.text.hasPrefix(" ") || v.text.hasPrefix("\t"); v.indent++ {
		v.text.consume(1)
	}
	return true
}
