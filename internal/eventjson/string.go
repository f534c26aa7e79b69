package eventjson

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Each byte of shortEscaped is written as a backslash and the byte at the same
// place in shortEscapes.
const (
	shortEscaped = "\"\\/\b\f\n\r\t"
	shortEscapes = `"\/bfnrt`
)

// growth is how many bytes longer each byte becomes in a JSON string.
var growth = func() (g [256]uint8) {
	for c := range ' ' {
		g[c] = uint8(len(`\u0000`) - 1)
	}
	for _, c := range shortEscaped {
		g[c] = 1
	}
	g['/'] = 0
	return g
}()

// quoted passes over the string that comes next, and returns what is between
// its quotes.
func (s *scanner) quoted() (text []byte, escaped bool, err error) {
	data, start := s.data, s.pos+1
	var bits byte
	for i := start; i < len(data); {
		switch c := data[i]; {
		case growth[c] == 0:
			bits |= c
			i++
		case c == '"':
			if text = data[start:i]; bits >= utf8.RuneSelf && !utf8.Valid(text) {
				return nil, false, because(whyUTF8)
			}
			s.pos = i + 1
			return text, escaped, nil
		case c == '\\':
			r, n := readEscape(data[i:])
			if n == 0 {
				s.pos = i + 1
				return nil, false, s.expected("an escape")
			}
			if utf16.IsSurrogate(r) {
				return nil, false, because("holds a lone surrogate, which is half a character")
			}
			escaped = true
			i += n
		default:
			s.pos = i
			return nil, false, s.expected("a closing quote or an escaped control character")
		}
	}
	s.pos = len(data)
	return nil, false, s.expected("a closing quote")
}

// readEscape decodes the escape that starts b, and returns its length, or zero
// if it is malformed. A surrogate pair is one escape.
func readEscape(b []byte) (r rune, n int) {
	if len(b) >= 2 {
		if i := strings.IndexByte(shortEscapes, b[1]); i >= 0 {
			return rune(shortEscaped[i]), 2
		}
	}
	r, ok := readCodeUnit(b)
	if !ok {
		return 0, 0
	}
	if utf16.IsSurrogate(r) {
		low, _ := readCodeUnit(b[6:])
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return r, 6
}

func readCodeUnit(b []byte) (rune, bool) {
	if len(b) < 6 || b[0] != '\\' || b[1] != 'u' {
		return 0, false
	}
	unit, err := strconv.ParseUint(string(b[2:6]), 16, 16)
	return rune(unit), err == nil
}

// unescape decodes text that quoted has accepted.
func unescape(text []byte) []byte {
	out := make([]byte, 0, len(text))
	for {
		i := bytes.IndexByte(text, '\\')
		if i < 0 {
			return append(out, text...)
		}
		r, n := readEscape(text[i:])
		out = utf8.AppendRune(append(out, text[:i]...), r)
		text = text[i+n:]
	}
}

// measure returns the length of s as a JSON string, and whether s is valid UTF-8.
func measure(s string) (size int, valid bool) {
	var bits byte
	size = len(s) + len(`""`)
	for i := range len(s) {
		bits |= s[i]
		size += int(growth[s[i]])
	}
	return size, bits < utf8.RuneSelf || utf8.ValidString(s)
}

// appendString appends prefix, and then s with only the escapes that JSON needs.
func appendString(dst []byte, prefix, s string) []byte {
	const hex = "0123456789abcdef"
	if !utf8.ValidString(s) {
		s = strings.ToValidUTF8(s, string(utf8.RuneError))
	}
	dst = append(append(dst, prefix...), '"')
	start := 0
	for i := range len(s) {
		c := s[i]
		if growth[c] == 0 {
			continue
		}
		dst = append(dst, s[start:i]...)
		start = i + 1
		if growth[c] == 1 {
			dst = append(dst, '\\', shortEscapes[strings.IndexByte(shortEscaped, c)])
		} else {
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xF])
		}
	}
	return append(append(dst, s[start:]...), '"')
}
