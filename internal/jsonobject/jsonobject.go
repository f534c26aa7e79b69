// Package jsonobject decodes JSON objects from outside, such as a method's argument, as
// strictly as contract 0.1 does: keys match in exact case and appear once.
//
// The JSON library does the decoding. This package adds what the contract asks beyond
// it: required fields, and an [*Error] that gives a path and quotes no value.
package jsonobject

import (
	jsonv1 "encoding/json"

	"github.com/goccy/go-json/jsontext"
	json "github.com/goccy/go-json/v2"
	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/internal/portable"
)

// MaxDepth is the most levels of arrays and objects that a payload may have.
const MaxDepth = 100

// KeepRaw leaves a RawMessage exactly as it is written, and reads null as absent. A key
// may be repeated there, because such a payload is a platform's and is only passed on.
var KeepRaw = json.UnmarshalFromFunc(func(dec *jsontext.Decoder, into *jsonv1.RawMessage) error {
	err := json.UnmarshalDecode(dec, (*jsontext.Value)(into), jsontext.AllowDuplicateNames(true))
	if string(*into) == "null" {
		*into = nil
	}
	return err
})

var (
	open   = json.WithUnmarshalers(KeepRaw)
	closed = json.JoinOptions(open, json.RejectUnknownMembers(true))
)

// Decode decodes a small object, and ignores unknown keys. Each of required is a path,
// such as "event.source", that must be present and not null.
func Decode[T any](data []byte, required ...string) (T, error) {
	return decode[T](data, required, open)
}

// DecodeClosed is like [Decode], but refuses unknown keys.
func DecodeClosed[T any](data []byte, required ...string) (T, error) {
	return decode[T](data, required, closed)
}

func decode[T any](data []byte, required []string, options json.Options) (value T, err error) {
	if err := portable.Check(data, MaxDepth); err != nil {
		return value, &Error{Why: err.Error()}
	}
	object := gjson.ParseBytes(data)
	if !object.IsObject() {
		return value, &Error{Why: "must be an object"}
	}
	if err := json.Unmarshal(data, &value, options); err != nil {
		return value, Explain[T](err)
	}
	for _, path := range required {
		if object.Get(path).Type == gjson.Null {
			return value, &Error{Path: path, Why: WhyMissing}
		}
	}
	return value, nil
}

// DecodeUnder checks data against rules, and decodes it. The rules go first, so that a
// list of millions of empty objects is refused before memory is spent on it.
func DecodeUnder[T any](rules *Field, data []byte, options json.Options) (value T, err error) {
	if broken := rules.check(gjson.ParseBytes(data)); broken != nil {
		// Bad syntax can make a field look absent, and is then the real cause.
		if err := json.Unmarshal(data, new(jsontext.Value), jsontext.AllowDuplicateNames(true)); err != nil {
			return value, Explain[T](err)
		}
		return value, broken
	}
	if err := json.Unmarshal(data, &value, options); err != nil {
		return *new(T), Explain[T](err)
	}
	return value, nil
}
