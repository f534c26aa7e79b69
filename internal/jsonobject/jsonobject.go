// Package jsonobject decodes small JSON objects, such as a method's argument, as
// strictly as contract 0.1 does: keys match in exact case and appear once, and null
// counts as absent. An error is an [*eventjson.Error], which gives a path and
// quotes no value.
package jsonobject

import (
	jsonv1 "encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
	"github.com/tinyhumansai/tinyeventqueues/internal/eventjson"
	"github.com/tinyhumansai/tinyeventqueues/internal/portable"
)

// keepingRaw leaves a RawMessage exactly as it is written, for its own reader to judge.
var keepingRaw = json.WithUnmarshalers(json.UnmarshalFromFunc(func(dec *jsontext.Decoder, into *jsonv1.RawMessage) error {
	err := json.UnmarshalDecode(dec, (*jsontext.Value)(into), jsontext.AllowDuplicateNames(true))
	if string(*into) == "null" {
		*into = nil
	}
	return err
}))

// Decode ignores unknown keys. Each of required is a path, such as "event.source",
// that must be present.
func Decode[T any](data []byte, required ...string) (T, error) {
	return decode[T](data, required, false)
}

// DecodeClosed is like [Decode], but refuses unknown keys.
func DecodeClosed[T any](data []byte, required ...string) (T, error) {
	return decode[T](data, required, true)
}

func decode[T any](data []byte, required []string, closed bool) (value T, err error) {
	if err := portable.Check(data, eventjson.MaxDepth); err != nil {
		return value, &eventjson.Error{Why: err.Error()}
	}
	object := gjson.ParseBytes(data)
	if !object.IsObject() {
		return value, &eventjson.Error{Why: "must be an object"}
	}
	if err := json.Unmarshal(data, &value, keepingRaw, json.RejectUnknownMembers(closed)); err != nil {
		return value, explain(err)
	}
	for _, path := range required {
		if object.Get(path).Type == gjson.Null {
			return value, &eventjson.Error{Path: path, Why: eventjson.WhyMissing}
		}
	}
	return value, nil
}

// explain rewords the JSON library's error, whose own message quotes the value.
func explain(err error) error {
	if repeated, ok := errors.AsType[*jsontext.SyntacticError](err); ok { // Other bad syntax has been ruled out.
		return &eventjson.Error{Path: pathOf(repeated.JSONPointer), Why: "is repeated"}
	}
	wrong, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return &eventjson.Error{Why: "does not decode"}
	}
	why := "must be " + expected[wrong.GoType.Kind()]
	if errors.Is(err, json.ErrUnknownName) {
		why = fmt.Sprintf("unknown key; the nearest is %q", nearestKey(wrong.GoType, wrong.JSONPointer.LastToken()))
	}
	return &eventjson.Error{Path: pathOf(wrong.JSONPointer), Why: why}
}

var expected = map[reflect.Kind]string{
	reflect.String: "a string", reflect.Bool: "true or false", reflect.Slice: "a list", reflect.Struct: "an object", reflect.Map: "an object",
	reflect.Uint32: "a whole number from 0 to 4294967295", reflect.Uint64: "a whole number from 0 to 18446744073709551615",
}

func pathOf(pointer jsontext.Pointer) string {
	return fmt.Sprintf("%.128s", strings.Join(slices.Collect(pointer.Tokens()), "."))
}

// nearestKey returns the key of a struct that an unknown key was most likely meant to be.
func nearestKey(object reflect.Type, unknown string) string {
	unknown = strings.ToLower(fmt.Sprintf("%.64s", unknown))
	var keys []string
	for field := range object.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		keys = append(keys, key)
	}
	return slices.MinFunc(keys, func(a, b string) int {
		return levenshtein.ComputeDistance(unknown, a) - levenshtein.ComputeDistance(unknown, b)
	})
}
