// Package orderedjson reads and writes the JSON of the hub's sources, which are Python
// programs. A payload keeps its order, its escapes and every digit of its numbers.
package orderedjson

import (
	"bytes"
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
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

// An Object holds the members of a JSON object. Of a repeated name it has the last.
type Object map[string]jsontext.Value

// Parse decodes one object. After an error the object is empty, and safe to read.
func Parse(data []byte) (Object, error) {
	var o Object
	if err := Unmarshal(data, &o); err != nil {
		return nil, err
	}
	return o, nil
}

// Text returns [Text] of a member.
func (o Object) Text(name string) string { return Text(o[name]) }

// Has reports whether every name is a member.
func (o Object) Has(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return o[name] == nil })
}

// Text returns what a string says, or the digits of a number. It is empty for any
// other value.
func Text(v jsontext.Value) string {
	switch v.Kind() {
	case '"':
		text, _ := jsontext.AppendUnquote(nil, v) // A lone surrogate becomes U+FFFD.
		return string(text)
	case '0':
		return string(v)
	}
	return ""
}

// Without returns a valid object on one line, less the members named.
func Without(object []byte, names ...string) jsontext.Value {
	var members [][]byte
	decoder := jsontext.NewDecoder(bytes.NewBuffer(object), lenient)
	for _, err := decoder.ReadToken(); err == nil && decoder.PeekKind() == '"'; {
		name, _ := decoder.ReadValue()
		name = name.Clone()
		var value jsontext.Value
		value, err = decoder.ReadValue()
		if value.Kind() == '{' || value.Kind() == '[' {
			value = ValueOrString(value) // Only these can span lines.
		}
		if !slices.Contains(names, Text(name)) {
			members = append(members, slices.Concat(name, []byte(":"), value))
		}
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}"))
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
