package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

const (
	// MaxValueBytes is the largest value that [Values] holds in memory.
	MaxValueBytes = 16 << 20
	// maxDepth bounds how often lines that never close are scanned again.
	maxDepth  = 1000
	chunkSize = 64 << 10
)

// A Value is one JSON object. Its brackets and quotes are balanced, and the
// rest of its syntax is for its decoder to check.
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
	in    io.Reader
	buf   []byte
	pos   int   // the first byte of buf not yet consumed
	err   error // from in
	limit int   // on the size of a value

	line, indent int // of the line that pos is on
	inArray      bool
	lost         bool // pos is at a bad value
	damaged      bool // the array's end may have been skipped
	open         []byte
}

// NewValues returns the objects in r, which may be in any encoding that
// [NewReader] reads.
func NewValues(r io.Reader) *Values {
	return &Values{in: NewReader(r), limit: MaxValueBytes, line: 1}
}

// Next returns the next object, or [io.EOF]. After a [*LineError] it goes on
// from the next line that starts an object; any other error is final.
func (v *Values) Next() (Value, error) {
	if v.lost {
		v.skipBadValue()
	}
	for {
		c, ok := v.at(0)
		switch {
		case !ok && errors.Is(v.err, io.EOF) && v.inArray && !v.damaged:
			v.inArray = false
			return Value{}, &LineError{v.line, "invalid JSON: the array is never closed"}
		case !ok:
			return Value{}, v.err
		case c == '\n':
			v.startLine()
		case c == '[' && !v.inArray, c == ']' && v.inArray:
			v.inArray, v.damaged = c == '[', false
			v.pos++
		case c == ' ', c == '\t', c == '\r', c == ',', c == '\x1e', c == '\x1a':
			v.pos++ // the last two: RFC 7464's separator, and the end of a DOS file
		case v.atByteOrderMark():
			v.pos += 3 // files that were joined each keep theirs
		case c == '{' || v.inArray:
			return v.value()
		default:
			line := v.line
			v.skipLine()
			return Value{}, &LineError{line, "expected a JSON object"}
		}
	}
}

func (v *Values) value() (Value, error) {
	n, why := v.measure()
	if why != "" {
		if v.err != nil && !errors.Is(v.err, io.EOF) {
			return Value{}, v.err
		}
		v.lost = true
		return Value{}, &LineError{v.line, why}
	}
	value := Value{Line: v.line, Data: v.buf[v.pos : v.pos+n]}
	v.pos += n
	v.line += bytes.Count(value.Data, []byte("\n"))
	if value.Data[0] != '{' {
		return Value{}, &LineError{value.Line, "expected a JSON object"}
	}
	return value, nil
}

// measure returns the length of the value at pos, or why it has no end.
func (v *Values) measure() (n int, why string) {
	const unclosed = "invalid JSON: a bracket is never closed"
	v.open = v.open[:0]
	var last byte // the latest byte that is not whitespace
	var quoted, escaped, newLine bool
	for ; n < v.limit; n++ {
		c, ok := v.at(n)
		switch {
		case quoted && (!ok || c == '\n'):
			return 0, "invalid JSON: a string is never closed"
		case quoted:
			quoted, escaped = escaped || c != '"', !escaped && c == '\\'
			continue
		case len(v.open) == 0 && n > 0 && (!ok || c == ',' || c == ']' || c == '\n'):
			return n, "" // a scalar in an array
		case !ok:
			return 0, unclosed
		case c <= ' ':
			newLine = newLine || c == '\n'
			continue
		case c == '"':
			quoted = true
		case c == '{' && newLine && !v.valueMayFollow(last):
			return 0, unclosed
		case c == '{', c == '[':
			if v.open = append(v.open, c); len(v.open) > maxDepth {
				return 0, fmt.Sprintf("the value nests deeper than the limit of %d levels", maxDepth)
			}
		case c == '}', c == ']':
			top := len(v.open) - 1
			if top < 0 || (v.open[top] == '{') != (c == '}') {
				return 0, "invalid JSON: its brackets do not match"
			}
			if v.open = v.open[:top]; top == 0 {
				return n + 1, ""
			}
		}
		last, newLine = c, false
	}
	return 0, fmt.Sprintf("the value is over the limit of %d MiB", MaxValueBytes>>20)
}

func (v *Values) valueMayFollow(c byte) bool {
	return c == ':' || c == '[' || c == ',' && v.open[len(v.open)-1] == '['
}

// skipBadValue moves to the next object that is indented no further than the
// bad one, and so is no part of it. It may lie in text that was scanned already.
func (v *Values) skipBadValue() {
	v.lost, v.damaged = false, true
	limit := v.indent + len("[")
	for v.skipLine() {
		v.startLine()
		c, _ := v.at(0)
		if c == '[' && v.indent == 0 {
			v.inArray = false
			return
		}
		if c == '{' && v.indent <= limit || v.atByteOrderMark() {
			return
		}
	}
}

// skipLine moves to the next newline, and reports whether there is one.
func (v *Values) skipLine() bool {
	for ; ; v.pos++ {
		if c, ok := v.at(0); !ok || c == '\n' {
			return ok
		}
	}
}

// startLine moves past the newline at pos, and the indentation after it.
func (v *Values) startLine() {
	v.line++
	v.pos++
	for v.indent = 0; v.is(0, ' ') || v.is(0, '\t'); v.pos++ {
		v.indent++
	}
}

func (v *Values) atByteOrderMark() bool { return v.is(0, 0xEF) && v.is(1, 0xBB) && v.is(2, 0xBF) }

func (v *Values) is(i int, want byte) bool {
	c, ok := v.at(i)
	return ok && c == want
}

// at returns the byte i places after pos, reading more if it must.
func (v *Values) at(i int) (byte, bool) {
	for v.pos+i >= len(v.buf) {
		if v.err != nil {
			return 0, false
		}
		if v.pos > 0 {
			v.buf, v.pos = v.buf[:copy(v.buf, v.buf[v.pos:])], 0
		}
		v.buf = slices.Grow(v.buf, chunkSize)
		var n int
		n, v.err = v.in.Read(v.buf[len(v.buf):cap(v.buf)])
		v.buf = v.buf[:len(v.buf)+n]
	}
	return v.buf[v.pos+i], true
}
