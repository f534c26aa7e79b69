package frame

import (
	"errors"
	"fmt"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// MaxDepth is the deepest nesting that a host parses, the frame's own object
// included.
const MaxDepth = 127

var (
	errSyntax    = errors.New("invalid JSON")
	errUTF8      = errors.New("invalid UTF-8")
	errSurrogate = errors.New("a lone surrogate")
	errNumber    = errors.New("a number that overflows float64")
	errDepth     = fmt.Errorf("nesting beyond the frame limit of %d levels", MaxDepth)
)

// CheckBody reports why a host could not parse body inside a frame. Go's JSON
// libraries let through invalid UTF-8, lone surrogates, huge numbers and deep
// nesting, and any one of those detaches a module for good.
func CheckBody(body []byte) error {
	c := cursor{data: body}
	err := c.value(1)
	if err == nil && !c.atEnd() {
		err = errSyntax
	}
	return c.locate(err)
}

// A cursor walks JSON text once, and allocates nothing.
type cursor struct {
	data []byte
	at   int
}

func (c *cursor) locate(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w at byte %d", err, c.at)
}

// peek moves to the next token and returns its first byte, or 0 at the end.
func (c *cursor) peek() byte {
	for ; c.at < len(c.data); c.at++ {
		if b := c.data[c.at]; b > ' ' || (b != ' ' && b != '\n' && b != '\r' && b != '\t') {
			return b
		}
	}
	return 0
}

func (c *cursor) atEnd() bool { return c.peek() == 0 && c.at == len(c.data) }

// take passes the next token if it is b.
func (c *cursor) take(b byte) bool {
	if c.peek() != b {
		return false
	}
	c.at++
	return true
}

// next passes the very next byte if it is b.
func (c *cursor) next(b byte) bool {
	if c.at == len(c.data) || c.data[c.at] != b {
		return false
	}
	c.at++
	return true
}

// value passes one value that lies inside depth containers.
func (c *cursor) value(depth int) error {
	switch b := c.peek(); {
	case b == '"':
		return c.text()
	case depth >= MaxDepth && (b == '{' || b == '['):
		return errDepth
	case b == '{':
		return c.object(func([]byte) error { return c.value(depth + 1) })
	case b == '[':
		return c.array(func() error { return c.value(depth + 1) })
	case c.word("true"), c.word("false"), c.word("null"):
		return nil
	}
	return c.number()
}

func (c *cursor) word(w string) bool {
	if len(c.data)-c.at < len(w) || string(c.data[c.at:c.at+len(w)]) != w {
		return false
	}
	c.at += len(w)
	return true
}

// object calls member with each quoted key, and member passes the value.
func (c *cursor) object(member func(key []byte) error) error {
	more, err := c.open('{', '}')
	for ; more; more, err = c.separator('}') {
		if c.peek() != '"' {
			return errSyntax
		}
		start := c.at
		if err := c.text(); err != nil {
			return err
		}
		key := c.data[start:c.at]
		if !c.take(':') {
			return errSyntax
		}
		if err := member(key); err != nil {
			return err
		}
	}
	return err
}

func (c *cursor) array(item func() error) error {
	more, err := c.open('[', ']')
	for ; more; more, err = c.separator(']') {
		if err := item(); err != nil {
			return err
		}
	}
	return err
}

// open enters a container, and reports whether it has anything in it.
func (c *cursor) open(opener, closer byte) (more bool, err error) {
	if !c.take(opener) {
		return false, errSyntax
	}
	return !c.take(closer), nil
}

// separator passes what follows a value in a container, and reports whether another comes.
func (c *cursor) separator(closer byte) (more bool, err error) {
	if more = c.take(','); !more && !c.take(closer) {
		return false, errSyntax
	}
	return more, nil
}

// plain marks the bytes that stand for themselves in a string.
var plain = func() (table [256]bool) {
	for b := ' '; b < utf8.RuneSelf; b++ {
		table[b] = b != '"' && b != '\\'
	}
	return table
}()

func (c *cursor) text() error {
	c.at++
	for {
		data, i := c.data, c.at
		for i < len(data) && plain[data[i]] {
			i++
		}
		c.at = i
		switch {
		case i == len(data) || data[i] < ' ':
			return errSyntax
		case c.next('"'):
			return nil
		case c.next('\\'):
			if err := c.escape(); err != nil {
				return err
			}
		default:
			_, size := utf8.DecodeRune(data[i:])
			if size == 1 {
				return errUTF8
			}
			c.at += size
		}
	}
}

func (c *cursor) escape() error {
	for _, b := range []byte(`"n\/trbf`) {
		if c.next(b) {
			return nil
		}
	}
	high, ok := c.codeUnit()
	if !ok {
		return errSyntax
	}
	if !utf16.IsSurrogate(high) {
		return nil
	}
	if c.next('\\') {
		if low, ok := c.codeUnit(); ok && utf16.DecodeRune(high, low) != utf8.RuneError {
			return nil
		}
	}
	return errSurrogate
}

// codeUnit passes "uXXXX".
func (c *cursor) codeUnit() (rune, bool) {
	if !c.next('u') || len(c.data)-c.at < 4 {
		return 0, false
	}
	c.at += 4
	unit, err := strconv.ParseUint(string(c.data[c.at-4:c.at]), 16, 16)
	return rune(unit), err == nil
}

func (c *cursor) number() error {
	start := c.at
	c.next('-')
	if !c.next('0') && !c.digits() {
		return errSyntax
	}
	if c.next('.') && !c.digits() {
		return errSyntax
	}
	scaled := c.next('e') || c.next('E')
	if scaled {
		_ = c.next('+') || c.next('-')
		if !c.digits() {
			return errSyntax
		}
	}
	// Without an exponent it takes 309 digits to overflow.
	if scaled || c.at-start > 308 {
		if _, err := strconv.ParseFloat(string(c.data[start:c.at]), 64); err != nil {
			return errNumber
		}
	}
	return nil
}

func (c *cursor) digits() bool {
	start := c.at
	for c.at < len(c.data) && classes[c.data[c.at]] == digit {
		c.at++
	}
	return c.at > start
}
