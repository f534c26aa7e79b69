package object

import (
	"bytes"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// maxDepth leaves room to nest a value in an event, and still stay within the
// 10,000 levels that decoders read.
const maxDepth = 1000

// A Value is valid JSON text, or nil for a member that is absent.
type Value []byte

// Text returns what a string says, or the digits of a number. It is empty for
// any other value.
func (v Value) Text() string {
	switch jsontext.Value(v).Kind() {
	case '"':
		return string(v.unquoted())
	case '0':
		return string(v)
	}
	return ""
}

func (v Value) unquoted() []byte {
	if bytes.IndexByte(v, '\\') < 0 {
		return v[1 : len(v)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, v) // a lone surrogate becomes U+FFFD
	return text
}

// AppendString appends text as a JSON string. An invalid byte becomes U+FFFD.
func AppendString(dst []byte, text string) []byte {
	dst, _ = jsontext.AppendQuote(dst, text)
	return dst
}

// AppendValue appends text on one line if it is JSON, and as a string if not.
func AppendValue(dst, text []byte) []byte {
	if utf8.Valid(text) && !tooDeep(text) {
		if out, err := jsontext.AppendFormat(dst, text, lenient...); err == nil {
			return out
		}
	}
	return AppendString(dst, string(text))
}

func tooDeep(text []byte) bool {
	if len(text) <= 2*maxDepth {
		return false
	}
	for d := jsontext.NewDecoder(bytes.NewBuffer(text), lenient...); d.StackDepth() <= maxDepth; {
		if _, err := d.ReadToken(); err != nil {
			return false
		}
	}
	return true
}
