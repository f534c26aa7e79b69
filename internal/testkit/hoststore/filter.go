package hoststore

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-json"
)

// parseFilter returns a test for the rows that a filter matches.
func parseFilter(data json.RawMessage) (func(row) bool, error) {
	var op, field string
	var value, gt, gte, lt, lte any
	var values []any
	var filters []json.RawMessage
	err := fields{
		"op": &op, "field": &field, "value": &value, "values": &values, "filters": &filters,
		"gt": &gt, "gte": &gte, "lt": &lt, "lte": &lte,
	}.decode(data, "op")
	switch {
	case err != nil:
		return nil, err
	case op == "all":
		return func(row) bool { return true }, nil
	case op == "and":
		return parseAnd(filters)
	case field == "" && (op == "eq" || op == "ne" || op == "in"):
		return nil, errInvalid
	case op == "eq" || op == "ne":
		return func(r row) bool { return reflect.DeepEqual(r.field(field), value) == (op == "eq") }, nil
	case op == "in":
		return func(r row) bool {
			v := r.field(field)
			return slices.ContainsFunc(values, func(value any) bool { return reflect.DeepEqual(v, value) })
		}, nil
	case op != "range":
		return nil, errUnsupported
	}
	if field == "" || (gt == nil && gte == nil && lt == nil && lte == nil) {
		return nil, errInvalid
	}
	return func(r row) bool {
		v := r.field(field)
		return within(v, gt, 1, 1) && within(v, gte, 0, 1) && within(v, lt, -1, -1) && within(v, lte, -1, 0)
	}, nil
}

func parseAnd(filters []json.RawMessage) (func(row) bool, error) {
	tests := make([]func(row) bool, len(filters))
	for i, filter := range filters {
		var err error
		tests[i], err = parseFilter(filter)
		if err != nil {
			return nil, err
		}
	}
	return func(r row) bool {
		return !slices.ContainsFunc(tests, func(matches func(row) bool) bool { return !matches(r) })
	}, nil
}

// within reports whether there is no bound, or v compares with it as low to high.
// Only strings compare with strings, and numbers with numbers.
func within(v, bound any, low, high int) bool {
	order, ok := compare[string](v, bound)
	if !ok {
		order, ok = compare[float64](v, bound)
	}
	return bound == nil || (ok && low <= order && order <= high)
}

func compare[T cmp.Ordered](a, b any) (order int, ok bool) {
	x, okX := a.(T)
	y, okY := b.(T)
	return cmp.Compare(x, y), okX && okY
}

// field returns the value at a dotted path, or nil.
func (r row) field(path string) (value any) {
	if path == "_id" {
		return r.id
	}
	_ = json.Unmarshal(r.doc, &value) // A body that does not parse has no fields.
	for name := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		value = object[name]
	}
	return value
}
