// Package textfile reads text as people's editors and shells save it: UTF-8 or
// UTF-16, with or without a byte-order mark, and JSON as lines, one array or
// indented objects.
//
// Damaged text is never repaired. It comes out as invalid UTF-8, so that the
// parser which meets it can say where it is.
package textfile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf16"
	"unicode/utf8"
)

// ErrUTF32 occurs when the text starts with a UTF-32 byte-order mark.
var ErrUTF32 = errors.New("the text is UTF-32; save it as UTF-8")

// ReadFile returns the text of a file as UTF-8, without a byte-order mark.
func ReadFile(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(NewReader(bytes.NewReader(data)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// NewReader streams the text of r as UTF-8, without a byte-order mark. It waits
// for no more input than the next character needs, so r may be a live pipe.
func NewReader(r io.Reader) io.Reader {
	return &reader{in: bufio.NewReader(r)}
}

type reader struct {
	in      *bufio.Reader
	sniffed bool
	order   binary.ByteOrder // nil for UTF-8
	decoded bytes.Buffer
	err     error
}

func (r *reader) Read(p []byte) (int, error) {
	if !r.sniffed {
		r.sniffed = true
		r.err = r.sniff()
	}
	if r.order == nil && r.err == nil {
		return r.in.Read(p)
	}
	for r.err == nil && (r.decoded.Len() == 0 || r.decoded.Len() < len(p) && r.in.Buffered() >= 4) {
		r.err = r.decodeCharacter()
	}
	if r.decoded.Len() > 0 {
		return r.decoded.Read(p)
	}
	return 0, r.err
}

// sniff chooses the encoding, and skips the byte-order mark.
func (r *reader) sniff() error {
	head, err := r.in.Peek(2)
	if err == nil && (head[0] == 0xEF || head[0] == 0xFF || head[0]|head[1] == 0) {
		_, err = r.in.Peek(4)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	head, _ = r.in.Peek(r.in.Buffered())

	mark := 0
	switch {
	case bytes.HasPrefix(head, []byte("\xFF\xFE\x00\x00")), bytes.HasPrefix(head, []byte("\x00\x00\xFE\xFF")):
		return ErrUTF32
	case bytes.HasPrefix(head, []byte("\xEF\xBB\xBF")):
		mark = 3
	case bytes.HasPrefix(head, []byte("\xFF\xFE")):
		r.order, mark = binary.LittleEndian, 2
	case bytes.HasPrefix(head, []byte("\xFE\xFF")):
		r.order, mark = binary.BigEndian, 2
	default:
		r.order = unmarkedOrder(head)
	}
	_, err = r.in.Discard(mark)
	return err
}

// unmarkedOrder recognises UTF-16 by the zero half of its ASCII characters. The
// first character decides if it is one, as in all JSON. Otherwise there must be
// more of them than stray zeros in UTF-8 would explain.
func unmarkedOrder(head []byte) binary.ByteOrder {
	lead := 0 // of little-endian characters over big-endian ones
	for i := 0; i+1 < len(head); i += 2 {
		switch {
		case head[i] != 0 && head[i+1] == 0:
			lead++
		case head[i] == 0 && head[i+1] != 0:
			lead--
		}
		switch {
		case lead > len(head)/32, lead > 0 && i == 0:
			return binary.LittleEndian
		case -lead > len(head)/32, lead < 0 && i == 0:
			return binary.BigEndian
		}
	}
	return nil
}

// decodeCharacter converts one character of UTF-16. The decoder of x/text will
// not do: it turns a lone surrogate into U+FFFD without a word.
func (r *reader) decodeCharacter() error {
	pair, err := r.in.Peek(2)
	if err != nil {
		if len(pair) == 1 && errors.Is(err, io.EOF) {
			r.decoded.WriteByte(0xFF) // half a character
		}
		return err
	}
	c, width := rune(r.order.Uint16(pair)), 2
	if utf16.IsSurrogate(c) {
		if both, _ := r.in.Peek(4); len(both) == 4 {
			if whole := utf16.DecodeRune(c, rune(r.order.Uint16(both[2:]))); whole != utf8.RuneError {
				c, width = whole, 4
			}
		}
	}
	if utf16.IsSurrogate(c) {
		r.decoded.Write([]byte{0xED, 0x80 | byte(c>>6)&0x3F, 0x80 | byte(c)&0x3F})
	} else {
		r.decoded.WriteRune(c)
	}
	_, err = r.in.Discard(width)
	return err
}
