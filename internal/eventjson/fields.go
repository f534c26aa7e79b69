package eventjson

import (
	"errors"
	"slices"
)

// errUnknownField is how a struct's field function declines a key.
var errUnknownField = errors.New("unknown field")

// fields decodes an object whose keys are known. It calls field at each value,
// passes over those that field declines, and gives errors their path. Of a key
// that occurs twice, the last counts.
func (s *scanner) fields(required []string, field func(key []byte) error) error {
	var seen uint
	err := s.object(func(key []byte) error {
		switch err := field(key); {
		case err == nil:
			if i := slices.IndexFunc(required, func(name string) bool { return name == string(key) }); i >= 0 {
				seen |= 1 << i
			}
			return nil
		case errors.Is(err, errUnknownField):
			return Within("(unknown field)", s.skip(MaxDepth))
		default:
			return Within(string(key), err)
		}
	})
	if err != nil {
		return err
	}
	for i, name := range required {
		if seen&(1<<i) == 0 {
			return &Error{Path: name, Why: WhyMissing}
		}
	}
	return nil
}

// text returns the string that comes next, which may share the input's memory.
func (s *scanner) text() ([]byte, error) {
	if s.peek() != '"' {
		return nil, s.mustBe("a string")
	}
	text, escaped, err := s.quoted()
	if escaped {
		text = unescape(text)
	}
	return text, err
}

func (s *scanner) string(into *string) error {
	text, err := s.text()
	*into = string(text)
	return err
}

func (s *scanner) optionalString(into *string) error {
	if s.word("null") {
		*into = ""
		return nil
	}
	return s.string(into)
}

func (s *scanner) optionalUint64(into **uint64) error {
	if *into = nil; s.word("null") {
		return nil
	}
	*into = new(uint64)
	return s.uint64(*into)
}

func (s *scanner) bool(into *bool) error {
	if *into = s.word("true"); *into || s.word("false") {
		return nil
	}
	return s.mustBe("true or false")
}

// enum decodes one of values, and fails with why on any other string.
func enum[T ~string](s *scanner, into *T, values []T, why string) error {
	text, err := s.text()
	if err != nil {
		return err
	}
	for _, v := range values {
		if string(v) == string(text) {
			*into = v
			return nil
		}
	}
	return because(why)
}
