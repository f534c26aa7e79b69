// Package object splits a JSON object into its members without decoding them,
// so that a payload keeps its order, its escapes and every digit of its numbers.
package object

import (
	"bytes"
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// The errors of [Object.Parse]. They quote nothing, as the text is the user's.
var (
	ErrEncoding = errors.New("the text is not UTF-8; save the file as UTF-8")
	ErrSyntax   = errors.New("invalid JSON")
)

// lenient admits what Python writes and reads: a repeated name, and the escape
// of a lone surrogate. Invalid bytes are refused before the decoder sees them.
var lenient = []jsontext.Options{
	jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true),
}

// An Object is the members of the text last parsed, and refers to that text.
// The zero value is ready, and one that is reused does not allocate.
type Object struct {
	members []member
	text    bytes.Buffer
	decoder jsontext.Decoder
}

type member struct {
	name       []byte
	key, value Value
}

// Parse checks that data is one JSON object, and finds its members.
func (o *Object) Parse(data []byte) error {
	o.members = o.members[:0]
	if !utf8.Valid(data) {
		return ErrEncoding
	}
	o.text = *bytes.NewBuffer(data)
	o.decoder.Reset(&o.text, lenient...)
	if open, err := o.decoder.ReadToken(); err != nil || open.Kind() != '{' {
		return ErrSyntax
	}
	for o.decoder.PeekKind() == '"' {
		key, value := o.next(data), o.next(data)
		if key == nil || value == nil {
			return ErrSyntax
		}
		o.members = append(o.members, member{key.unquoted(), key, value})
	}
	_, err := o.decoder.ReadToken()
	if err != nil || o.decoder.StackDepth() > 0 || len(bytes.Trim(data[o.decoder.InputOffset():], " \t\r\n")) > 0 {
		return ErrSyntax
	}
	return nil
}

// next returns the next name or value as a part of data, or nil.
func (o *Object) next(data []byte) Value {
	v, err := o.decoder.ReadValue()
	if err != nil {
		return nil
	}
	end := int(o.decoder.InputOffset())
	return data[end-len(v) : end]
}

// Get returns the last member called name, or nil.
func (o *Object) Get(name string) Value {
	for i := len(o.members) - 1; i >= 0; i-- {
		if m := &o.members[i]; string(m.name) == name {
			return m.value
		}
	}
	return nil
}

// Has reports whether every name is a member.
func (o *Object) Has(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return o.Get(name) == nil })
}

// AppendWithout appends the object on one line, less the members named.
func (o *Object) AppendWithout(dst []byte, names ...string) []byte {
	dst = append(dst, '{')
	start := len(dst)
	for _, m := range o.members {
		if slices.Contains(names, string(m.name)) {
			continue
		}
		if len(dst) > start {
			dst = append(dst, ',')
		}
		dst = append(append(dst, m.key...), ':')
		if m.value[0] == '{' || m.value[0] == '[' {
			dst = AppendValue(dst, m.value)
		} else {
			dst = append(dst, m.value...)
		}
	}
	return append(dst, '}')
}
