// Package strict decodes a settings file under its JSON Schema, so that the keys,
// defaults and ranges are stated once, in the schema that is published. Libraries do the
// parsing. A general validator could not do the rest: it fills in no defaults, never sees
// a repeated key, and does not say what was probably meant.
//
// It applies the keywords type, properties, required, items, minItems, minimum,
// maximum, minLength, enum, default, and $ref into $defs. An object is closed unless
// it has a schema as its additionalProperties. Patterns are left to the caller, who can explain them better.
package strict

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
)

// A Schema describes one JSON value. It is safe for concurrent use.
type Schema struct {
	Type       types              `json:"type"`
	Properties map[string]*Schema `json:"properties"`
	Additional additional         `json:"additionalProperties"`
	Required   []string           `json:"required"`
	Items      *Schema            `json:"items"`
	MinItems   int                `json:"minItems"`
	Minimum    *big.Int           `json:"minimum"`
	Maximum    *big.Int           `json:"maximum"`
	MinLength  int                `json:"minLength"`
	Enum       []string           `json:"enum"`
	Default    json.RawMessage    `json:"default"`
	Ref        string             `json:"$ref"`
	Defs       map[string]*Schema `json:"$defs"`

	keys []string // of Properties, sorted
}

// additional is the schema of an object's other keys, or nil if it may have none.
type additional struct{ *Schema }

func (a *additional) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return nil
	}
	return json.Unmarshal(data, &a.Schema)
}

// types names the types that a value may have, the usual one first.
type types []string

func (t *types) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, (*[]string)(t))
	}
	*t = types{""}
	return json.Unmarshal(data, &(*t)[0])
}

// Compile reads a schema, which must not be recursive.
func Compile(data []byte) (*Schema, error) {
	var root Schema
	if err := json.Unmarshal(data, &root); err != nil {
		return nil, fmt.Errorf("read schema: %w", err)
	}
	return &root, root.resolve(root.Defs)
}

// resolve replaces each reference by what it refers to.
func (s *Schema) resolve(defs map[string]*Schema) error {
	if s.Ref != "" {
		target := defs[strings.TrimPrefix(s.Ref, "#/$defs/")]
		if target == nil {
			return fmt.Errorf("read schema: %s is not defined", s.Ref)
		}
		*s = *target
	}
	if s.Items != nil {
		return s.Items.resolve(defs)
	}
	if s.Additional.Schema != nil {
		return s.Additional.resolve(defs)
	}
	s.keys = slices.Sorted(maps.Keys(s.Properties))
	for _, property := range s.Properties {
		if err := property.resolve(defs); err != nil {
			return err
		}
	}
	return nil
}
