package textfile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"sync"

	"github.com/goccy/go-json/jsontext"

	"github.com/tinyhumansai/tinyeventqueues/internal/portable"
)

// MaxObjectBytes is the size of the largest object that [Objects] reads.
const MaxObjectBytes = 16 << 20

const byteOrderMark = "\uFEFF"

// ErrNotObject is an [Object]'s Bad for a line or an element that is something else.
var ErrNotObject = errors.New("expected a JSON object")

// An Object is one JSON object of a file, or the reason why a line starts none.
type Object struct {
	Line int // where it starts, from 1
	// Data is valid until the next object is read. Its syntax has been checked, but
	// invalid UTF-8 and repeated keys are left for its decoder, which can name the field.
	Data []byte
	Bad  error
	// Unfinished says that the text ends inside an array, or inside an object and in the
	// middle of a line, as it does while a program is still writing there.
	Unfinished bool
}

// buffers are reused, since each has room for the largest object.
var buffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, MaxObjectBytes) }}

// Objects yields the JSON objects in r, whether they stand one to a line, are indented
// over many, or are the elements of an array. It yields each as soon as it is complete,
// and goes on after a bad one. An error is that of r, or [ErrEncoding], and is the last.
func Objects(r io.Reader) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		s := splitter{text: buffers.Get().(*bufio.Reader), line: 1}
		defer buffers.Put(s.text)
		s.text.Reset(NewReader(r))
		if err := s.split(func(o Object) bool { return yield(o, nil) }); err != nil && !errors.Is(err, io.EOF) {
			yield(Object{}, err)
		}
	}
}

// A splitter starts a JSON decoder afresh for each object, because a decoder cannot go
// on after an error. The decoder only peeks, so the text after a bad line is still there.
type splitter struct {
	text    *bufio.Reader
	decoder jsontext.Decoder
	peeker  peeker

	line    int
	indent  int  // of the line
	inArray bool // false again after a bad object, which may have hidden the array's end
	overrun int  // how much of the coming text a bad object has already run over
}

func (s *splitter) split(yield func(Object) bool) error {
	_, _ = s.text.Peek(1) // This fills the buffer. The loop meets any error again.
	if wronglyEncoded(s.buffered()) {
		return ErrEncoding
	}
	for {
		next, err := s.text.Peek(1)
		if errors.Is(err, io.EOF) && s.inArray {
			yield(Object{Line: s.line, Bad: errors.New("invalid JSON: the array is never closed"), Unfinished: true})
		}
		if err != nil {
			return err
		}
		switch c := next[0]; {
		case c == '\n':
			s.nextLine()
		case c == '[' && !s.inArray, c == ']':
			s.inArray = c == '['
			s.pass(1)
		case strings.IndexByte(" \t\r,\x1e\x1a", c) >= 0: // The last two are RFC 7464's separator, and the end of a DOS file.
			s.pass(1)
		case s.startsWith(byteOrderMark): // Files that were joined each keep theirs.
			s.pass(len(byteOrderMark))
		default:
			object, moveOn, err := s.object(c)
			if err != nil || !yield(object) {
				return err
			}
			moveOn()
		}
	}
}

// object reads what starts with the byte first. It leaves the moving on to its caller,
// because that may have to wait for more text.
func (s *splitter) object(first byte) (o Object, moveOn func(), err error) {
	o = Object{Line: s.line, Bad: ErrNotObject}
	if first != '{' && !s.inArray {
		return o, s.nextLine, nil
	}
	// Of text that a bad object ran over, only one line is read. Otherwise each of many
	// lines that never close would be read to the end of the file.
	s.peeker = peeker{text: s.text, limit: MaxObjectBytes}
	if end := bytes.IndexByte(s.buffered()[:s.overrun], '\n'); end >= 0 {
		s.peeker.limit = end
	}
	s.decoder.Reset(&s.peeker, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	data, err := s.decoder.ReadValue()
	if err == nil {
		if first == '{' {
			o.Data, o.Bad = data, nil
		}
		return o, func() { s.pass(len(data)) }, nil
	}
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok || s.peeker.err != nil && !errors.Is(s.peeker.err, io.EOF) {
		return o, nil, cmp.Or(s.peeker.err, err) // The input failed, and the object may be valid.
	}

	good := s.buffered()[:min(int(syntax.ByteOffset), s.peeker.read)]
	isElement := s.inArray
	s.overrun, s.inArray = max(s.overrun, len(good)), false
	o.Bad, o.Unfinished = portable.Explain(err), s.peeker.err != nil && !bytes.HasSuffix(s.buffered(), []byte("\n"))
	switch lines := bytes.Count(good, []byte("\n")); {
	case s.peeker.read == MaxObjectBytes:
		o.Bad = fmt.Errorf("the value is over the limit of %d MiB", MaxObjectBytes>>20)
	case lines == 0 && isElement && first == '{':
		return o, s.skipElement, nil
	case lines == 0:
		return o, s.nextLine, nil
	case !errors.Is(err, io.ErrUnexpectedEOF):
		o.Bad = fmt.Errorf("invalid JSON: the value that starts here goes wrong on line %d", o.Line+lines)
	}
	return o, s.skipIndented, nil
}
