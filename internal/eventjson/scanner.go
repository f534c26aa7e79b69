package eventjson

import (
	"fmt"
	"strconv"
)

// A scanner walks JSON text, and refuses whatever the host's parser would.
type scanner struct {
	data   []byte
	pos    int
	spaces int // whitespace passed so far, outside strings
}

// peek skips whitespace and returns the next byte, or zero at the end.
func (s *scanner) peek() byte {
	for ; s.pos < len(s.data); s.pos++ {
		if c := s.data[s.pos]; c > ' ' || !isSpace(c) {
			return c
		}
		s.spaces++
	}
	return 0
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

// take consumes c if it comes next.
func (s *scanner) take(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.pos++
	return true
}

// word consumes true, false or null if it comes next.
func (s *scanner) word(w string) bool {
	if s.peek() != w[0] || len(s.data)-s.pos < len(w) || string(s.data[s.pos:s.pos+len(w)]) != w {
		return false
	}
	s.pos += len(w)
	return true
}

func (s *scanner) expected(what string) error {
	if s.pos >= len(s.data) {
		return because("invalid JSON: it ends where " + what + " should be")
	}
	return because(fmt.Sprintf("invalid JSON: expected %s at byte %d", what, s.pos+1))
}

// end fails unless only whitespace is left.
func (s *scanner) end() error {
	if s.peek(); s.pos < len(s.data) {
		return s.expected("the end")
	}
	return nil
}

// skip passes over any value of at most depth levels. It refuses a deeper one
// before entering it, which bounds the stack.
func (s *scanner) skip(depth int) error {
	switch c := s.peek(); {
	case c == '"':
		_, _, err := s.quoted()
		return err
	case c == '-' || isDigit(c):
		return s.number()
	case (c == '{' || c == '[') && depth == 0:
		return because("nests deeper than the limit of " + strconv.Itoa(MaxDepth) + " levels")
	case c == '{':
		return s.object(func([]byte) error { return s.skip(depth - 1) })
	case c == '[':
		return s.array(func(int) error { return s.skip(depth - 1) })
	case s.word("true"), s.word("false"), s.word("null"):
		return nil
	}
	return s.expected("a value")
}

// object calls member at each value of an object, which member must consume.
func (s *scanner) object(member func(key []byte) error) error {
	if !s.take('{') {
		return s.mustBe("an object")
	}
	if s.take('}') {
		return nil
	}
	for {
		if s.peek() != '"' {
			return s.expected("a key in double quotes")
		}
		key, escaped, err := s.quoted()
		if err != nil {
			return err
		}
		if escaped {
			key = unescape(key)
		}
		if !s.take(':') {
			return s.expected("a colon")
		}
		if err := member(key); err != nil {
			return err
		}
		if s.take('}') {
			return nil
		}
		if !s.take(',') {
			return s.expected("a comma or a closing brace")
		}
	}
}

// array calls element at each value of an array, which element must consume.
func (s *scanner) array(element func(i int) error) error {
	if !s.take('[') {
		return s.mustBe("an array")
	}
	if s.take(']') {
		return nil
	}
	for i := 0; ; i++ {
		if err := element(i); err != nil {
			return err
		}
		if s.take(']') {
			return nil
		}
		if !s.take(',') {
			return s.expected("a comma or a closing bracket")
		}
	}
}

// mustBe reports that the next value is of the wrong type.
func (s *scanner) mustBe(want string) error {
	var got string
	switch c := s.peek(); {
	case c == '"':
		got = "a string"
	case c == '{':
		got = "an object"
	case c == '[':
		got = "an array"
	case c == '-' || isDigit(c):
		got = "a number"
	case s.word("true"), s.word("false"):
		got = "a boolean"
	case s.word("null"):
		got = "null"
	default:
		return s.expected(want)
	}
	return because("must be " + want + ", not " + got)
}
