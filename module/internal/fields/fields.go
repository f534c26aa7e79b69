// Package fields reads small JSON objects as strictly as contract 0.1 does: keys
// match in exact case and appear once, and null counts as absent. An error is an
// [*eventjson.Error], which gives a JSON path and quotes no value.
package fields

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/tinyhumansai/tinyeventqueues/internal/eventjson"
)

// An Object is a JSON object being read. It keeps the first fault, so a caller
// reads all that it wants and then checks [Object.Err].
type Object struct {
	path    string
	members map[string]json.RawMessage
	asked   []string
	err     *error // shared with the objects inside it
}

// Parse starts to read an object.
func Parse(data []byte) *Object {
	o := &Object{err: new(error)}
	// Go's decoder would repair bad text, and two ids could become one.
	_, err := eventjson.CheckRaw(data)
	if fault, ok := errors.AsType[*eventjson.Error](err); ok {
		o.Fail(fault.Path, fault.Why)
	} else {
		o.split(data)
	}
	return o
}

func (o *Object) split(data []byte) {
	d := json.NewDecoder(bytes.NewReader(data))
	if token, _ := d.Token(); token != json.Delim('{') {
		o.Fail("", "must be an object")
		return
	}
	o.members = map[string]json.RawMessage{}
	for d.More() {
		var value json.RawMessage
		token, _ := d.Token() // the syntax has been checked
		_ = d.Decode(&value)
		key, _ := token.(string)
		if o.members[key] != nil {
			o.Fail(key, "is given twice")
		}
		o.members[key] = value
	}
}

// Err returns the first fault in o, or in any object read from the same text.
func (o *Object) Err() error { return *o.err }

// Fail records a fault at key, or at o itself if key is empty.
func (o *Object) Fail(key, why string) {
	if *o.err == nil {
		*o.err = &eventjson.Error{Path: cmp.Or(o.pathTo(key), "(root)"), Why: why}
	}
}

func (o *Object) pathTo(key string) string {
	return strings.Trim(fmt.Sprintf("%s.%.64s", o.path, key), ".")
}

// Raw returns the JSON at key, or nil if there is none.
func (o *Object) Raw(key string) []byte {
	o.asked = append(o.asked, key)
	if value := o.members[key]; string(value) != "null" {
		return value
	}
	return nil
}

// Require records a fault unless each key is present.
func (o *Object) Require(keys ...string) *Object {
	for _, key := range keys {
		if o.Raw(key) == nil {
			o.Fail(key, "is required")
		}
	}
	return o
}

// Object returns the object at key, which is empty if there is none.
func (o *Object) Object(key string) *Object {
	inner := &Object{path: o.pathTo(key), err: o.err}
	if value := o.Raw(key); value != nil {
		inner.split(value)
	}
	return inner
}

// RefuseOthers records a fault if o has a key that has not been asked for.
func (o *Object) RefuseOthers() {
	for _, key := range slices.Sorted(maps.Keys(o.members)) {
		if !slices.Contains(o.asked, key) {
			distance := func(known string) int { return levenshtein.ComputeDistance(strings.ToLower(key), known) }
			nearest := slices.MinFunc(o.asked, func(a, b string) int { return distance(a) - distance(b) })
			o.Fail(key, fmt.Sprintf("unknown key; the nearest is %q", nearest))
			return
		}
	}
}

func read[T any](o *Object, key string, value T, kind string) T {
	if raw := o.Raw(key); raw != nil && json.Unmarshal(raw, &value) != nil {
		o.Fail(key, "must be "+kind)
	}
	return value
}

// String returns the string at key, or "".
func (o *Object) String(key string) string { return read(o, key, "", "a string") }

// Strings returns the list at key, which is nil only if there is none.
func (o *Object) Strings(key string) []string {
	return read[[]string](o, key, nil, "a list of strings")
}

// StringMap returns the object of strings at key, or nil.
func (o *Object) StringMap(key string) map[string]string {
	return read[map[string]string](o, key, nil, "an object of strings")
}

// Bool returns the boolean at key, or otherwise.
func (o *Object) Bool(key string, otherwise bool) bool {
	return read(o, key, otherwise, "true or false")
}

// Uint32 returns the number at key, or 0.
func (o *Object) Uint32(key string) uint32 {
	return read(o, key, uint32(0), fmt.Sprint("a whole number from 0 to ", uint32(math.MaxUint32)))
}

// Uint64 returns the number at key, or otherwise.
func (o *Object) Uint64(key string, otherwise uint64) uint64 {
	return read(o, key, otherwise, fmt.Sprint("a whole number from 0 to ", uint64(math.MaxUint64)))
}
