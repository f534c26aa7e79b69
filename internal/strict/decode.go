package strict

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Decode checks data against s, and stores it in v with the defaults filled in.
// The first fault is returned as "<JSON path>: <why>".
func (s *Schema) Decode(data []byte, v any) error {
	if err := checkSyntax(data); err != nil {
		return err
	}
	value, err := s.read(gjson.ParseBytes(data), "")
	if err != nil {
		return err
	}
	filled, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return json.Unmarshal(filled, v)
}

// read checks one value, and returns it with its defaults. It goes no deeper than the
// schema does.
func (s *Schema) read(value gjson.Result, path string) (any, error) {
	switch is := cmp.Or(typeByFirstByte[value.Raw[0]], "integer"); {
	case value.Type == gjson.Number && slices.Contains(s.Type, "number"):
	case !slices.Contains(s.Type, is):
		return nil, faultf(path, "must be %s, not %s", typeNames[s.Type[0]], typeNames[is])
	case value.IsObject():
		return s.readObject(value, path)
	case value.IsArray():
		return s.readArray(value, path)
	case value.Type == gjson.Number:
		return json.Number(value.Raw), s.checkInteger(value.Raw, path)
	case value.Type == gjson.String:
		return json.RawMessage(value.Raw), s.checkString(value.Str, path)
	}
	return json.RawMessage(value.Raw), nil
}

func (s *Schema) readObject(members gjson.Result, path string) (object map[string]any, err error) {
	object = make(map[string]any, len(s.keys))
	for name, value := range members.ForEach {
		key := name.Str
		property := cmp.Or(s.Properties[key], s.Additional.Schema)
		if property == nil {
			return nil, faultf(join(path, key), "unknown key; %s", s.suggestKey(key))
		}
		if _, seen := object[key]; seen {
			return nil, faultf(join(path, key), "the key appears twice")
		}
		object[key], err = property.read(value, join(path, key))
		if err != nil {
			return nil, err
		}
	}
	return object, s.complete(object, path)
}

// complete gives each absent key its default, unless it is required.
func (s *Schema) complete(object map[string]any, path string) (err error) {
	for _, key := range s.Required {
		if _, present := object[key]; !present {
			return faultf(join(path, key), "is required")
		}
	}
	for _, key := range s.keys {
		property := s.Properties[key]
		if _, present := object[key]; present || property.Default == nil {
			continue
		}
		object[key], err = property.read(gjson.ParseBytes(property.Default), join(path, key))
		if err != nil {
			return err
		}
	}
	return nil
}

// readArray returns nil for an empty list, so that a decoded value has one form
// for it.
func (s *Schema) readArray(list gjson.Result, path string) (items []any, err error) {
	for _, value := range list.ForEach {
		item, err := s.Items.read(value, fmt.Sprintf("%s[%d]", path, len(items)))
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	if len(items) < s.MinItems {
		return nil, faultf(path, "must list at least %d", s.MinItems)
	}
	return items, nil
}

func (s *Schema) checkInteger(number, path string) error {
	// Go's unsigned types do not take "-0".
	if strings.ContainsAny(number, ".eE") || number == "-0" {
		return faultf(path, "must be a whole number in plain digits, not %.30s", number)
	}
	// Thirty digits are out of any range, and more are slow to parse.
	n, _ := new(big.Int).SetString(number[:min(len(number), 30)], 10)
	switch {
	case n.Cmp(s.Minimum) >= 0 && n.Cmp(s.Maximum) <= 0:
		return nil
	case s.Minimum.Cmp(s.Maximum) == 0:
		return faultf(path, "must be %d, not %.30s", s.Minimum, number)
	case n.Cmp(s.Minimum) < 0 && s.Maximum.BitLen() >= 32:
		return faultf(path, "must be at least %d, not %.30s", s.Minimum, number)
	}
	return faultf(path, "must be from %d to %d, not %.30s", s.Minimum, s.Maximum, number)
}

func (s *Schema) checkString(text, path string) error {
	if text == "" && s.MinLength > 0 {
		return faultf(path, "must not be empty")
	}
	if s.Enum != nil && !slices.Contains(s.Enum, text) {
		return faultf(path, "must be one of %s, not %.40q", strings.Join(s.Enum, ", "), text)
	}
	return nil
}

// typeByFirstByte names the type of any value but a number.
var typeByFirstByte = map[byte]string{'{': "object", '[': "array", '"': "string", 't': "boolean", 'f': "boolean", 'n': "null"}

var typeNames = map[string]string{
	"object": "an object", "array": "a list", "integer": "a number",
	"string": "a string", "boolean": "true or false", "null": "null",
}

func faultf(path, format string, args ...any) error {
	if path == "" {
		path = "(root)"
	}
	return fmt.Errorf("%s: %s", path, fmt.Sprintf(format, args...))
}
