package strict

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// Decode checks data against s, and stores it in v with the defaults filled in.
// The first fault is returned as "<JSON path>: <why>".
func (s *Schema) Decode(data []byte, v any) error {
	if err := checkSyntax(data); err != nil {
		return err
	}
	value, err := s.read(newDecoder(data), "")
	if err != nil {
		return err
	}
	filled, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return json.Unmarshal(filled, v)
}

func newDecoder(data []byte) *json.Decoder {
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	return d
}

// read consumes one value. It goes no deeper than the schema does.
func (s *Schema) read(d *json.Decoder, path string) (any, error) {
	token, err := d.Token()
	if err != nil {
		return nil, err
	}
	if _, isNumber := token.(json.Number); isNumber && slices.Contains(s.Type, "number") {
		return token, nil
	}
	if !slices.Contains(s.Type, typeOf(token)) {
		return nil, faultf(path, "must be %s, not %s", typeNames[s.Type[0]], typeNames[typeOf(token)])
	}
	switch token := token.(type) {
	case json.Delim:
		if token == '{' {
			return s.readObject(d, path)
		}
		return s.readArray(d, path)
	case json.Number:
		return token, s.checkInteger(token, path)
	case string:
		return token, s.checkString(token, path)
	}
	return token, nil
}

func (s *Schema) readObject(d *json.Decoder, path string) (map[string]any, error) {
	object := make(map[string]any, len(s.keys))
	for {
		token, err := d.Token()
		if err != nil {
			return nil, err
		}
		key, isKey := token.(string)
		if !isKey {
			return object, s.complete(object, path)
		}
		property := cmp.Or(s.Properties[key], s.Additional.Schema)
		if property == nil {
			return nil, faultf(join(path, key), "unknown key; %s", s.suggestKey(key))
		}
		if _, seen := object[key]; seen {
			return nil, faultf(join(path, key), "the key appears twice")
		}
		object[key], err = property.read(d, join(path, key))
		if err != nil {
			return nil, err
		}
	}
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
		object[key], err = property.read(newDecoder(property.Default), join(path, key))
		if err != nil {
			return err
		}
	}
	return nil
}

// readArray returns nil for an empty list, so that a decoded value has one form
// for it.
func (s *Schema) readArray(d *json.Decoder, path string) ([]any, error) {
	var items []any
	for d.More() {
		item, err := s.Items.read(d, path+"["+strconv.Itoa(len(items))+"]")
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	if len(items) < s.MinItems {
		return nil, faultf(path, "must list at least %d", s.MinItems)
	}
	_, err := d.Token()
	return items, err
}

func (s *Schema) checkInteger(number json.Number, path string) error {
	// Go's unsigned types do not take "-0".
	if strings.ContainsAny(string(number), ".eE") || number == "-0" {
		return faultf(path, "must be a whole number in plain digits, not %.30s", number)
	}
	// Thirty digits are out of any range, and more are slow to parse.
	n, _ := new(big.Int).SetString(string(number[:min(len(number), 30)]), 10)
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

func typeOf(token json.Token) string {
	switch token := token.(type) {
	case json.Delim:
		if token == '{' {
			return "object"
		}
		return "array"
	case json.Number:
		return "integer"
	case string:
		return "string"
	case bool:
		return "boolean"
	}
	return "null"
}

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
