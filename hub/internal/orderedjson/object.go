// Package orderedjson reads and writes the JSON of the hub's sources, which are Python
// programs. A payload keeps its order, its escapes and every digit of its numbers.
package orderedjson

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-json/jsontext"
	json "github.com/goccy/go-json/v2"
	"github.com/tidwall/gjson"
)

// The errors of [Parse] and [Unmarshal]. They quote nothing, as the text is the user's.
var (
	ErrEncoding = errors.New("the text is not UTF-8; save the file as UTF-8")
	ErrSyntax   = errors.New("invalid JSON")
)

// maxDepth is the deepest nesting that a payload keeps as JSON. Python cannot read more.
const maxDepth = 1000

// lenient admits what Python writes and reads: a repeated name, and the escape of a
// lone surrogate. Invalid bytes are refused before the decoder sees them.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true))

// Unmarshal decodes data into v.
func Unmarshal(data []byte, v any) error {
	if !utf8.Valid(data) {
		return ErrEncoding
	}
	if json.Unmarshal(data, v, lenient) != nil {
		return ErrSyntax
	}
	return nil
}

// Marshal encodes v on one line.
func Marshal(v any) ([]byte, error) { return json.Marshal(v, lenient) }

// An Object holds the members of a JSON object, in order.
type Object []member

type member struct{ name, rawName, rawValue string }

// Parse splits one object into its members. After an error it is empty, and safe to read.
func Parse(data []byte) (Object, error) {
	if value := jsontext.Value(data); value.Kind() != '{' || !value.IsValid(lenient) {
		return nil, ErrSyntax
	}
	return Split(data)
}

// Split is [Parse] for an object whose syntax has been checked.
func Split(data []byte) (Object, error) {
	if !utf8.Valid(data) {
		return nil, ErrEncoding
	}
	o := make(Object, 0, 8)
	for name, value := range gjson.ParseBytes(data).ForEach {
		o = append(o, member{name.Str, name.Raw, value.Raw})
	}
	return o, nil
}

// Raw returns a member as it is written, or "". Of a repeated name it is the last, as in Python.
func (o Object) Raw(name string) string {
	for _, m := range slices.Backward(o) {
		if m.name == name {
			return m.rawValue
		}
	}
	return ""
}

// Text returns what a member says if it is a string, and its digits if it is a number.
// The result is a copy, so that keeping an id does not keep its whole line in memory.
func (o Object) Text(name string) string {
	switch raw := o.Raw(name); jsontext.Value(raw[:min(len(raw), 1)]).Kind() {
	case '"':
		text, _ := jsontext.AppendUnquote(make([]byte, 0, len(raw)), raw) // A lone surrogate becomes U+FFFD.
		return string(text)
	case '0':
		return strings.Clone(raw)
	}
	return ""
}

// Has reports whether every name is a member.
func (o Object) Has(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return o.Raw(name) == "" })
}

// Without returns the object on one line, less the members named.
func (o Object) Without(names ...string) jsontext.Value {
	text := append(make([]byte, 0, 128), '{')
	for _, m := range o {
		if slices.Contains(names, m.name) {
			continue
		}
		if m.rawValue[0] == '{' || m.rawValue[0] == '[' { // Only these can span lines.
			m.rawValue = string(ValueOrString([]byte(m.rawValue)))
		}
		text = append(text, m.rawName+":"+m.rawValue+","...)
	}
	return append(bytes.TrimSuffix(text, []byte(",")), '}')
}

// ValueOrString returns text on one line if it is JSON, and as a JSON string if not.
func ValueOrString(text []byte) jsontext.Value {
	if utf8.Valid(text) && !tooDeep(text) {
		if value, err := jsontext.AppendFormat(nil, text, lenient); err == nil {
			return value
		}
	}
	quoted, _ := jsontext.AppendQuote(nil, text) // An invalid byte becomes U+FFFD.
	return quoted
}

func tooDeep(text []byte) bool {
	if len(text) <= 2*maxDepth {
		return false
	}
	for d := jsontext.NewDecoder(bytes.NewBuffer(text), lenient); d.StackDepth() <= maxDepth; {
		if _, err := d.ReadToken(); err != nil {
			return false
		}
	}
	return true
}
