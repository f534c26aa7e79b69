package hoststore

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-json"
)

// A filter selects rows.
type filter struct {
	matches func(row) bool
	// ids is nil unless the filter names the only ids that can match. It spares a test with
	// thousands of records a look at them all for each call.
	ids []string
}

func parseFilter(data json.RawMessage) (filter, error) {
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
		return filter{}, err
	case op == "all":
		return filter{matches: func(row) bool { return true }}, nil
	case op == "and":
		return parseAnd(filters)
	case field == "" && (op == "eq" || op == "ne" || op == "in"):
		return filter{}, errInvalid
	case op == "eq":
		return oneOf(field, value), nil
	case op == "in":
		return oneOf(field, values...), nil
	case op == "ne":
		return filter{matches: func(r row) bool { return !reflect.DeepEqual(r.field(field), value) }}, nil
	case op != "range":
		return filter{}, errUnsupported
	}
	if field == "" || (gt == nil && gte == nil && lt == nil && lte == nil) {
		return filter{}, errInvalid
	}
	return filter{matches: func(r row) bool {
		v := r.field(field)
		return within(v, gt, 1, 1) && within(v, gte, 0, 1) && within(v, lt, -1, -1) && within(v, lte, -1, 0)
	}}, nil
}

func oneOf(field string, values ...any) filter {
	f := filter{matches: func(r row) bool {
		v := r.field(field)
		return slices.ContainsFunc(values, func(value any) bool { return reflect.DeepEqual(v, value) })
	}}
	for _, value := range values {
		if id, ok := value.(string); ok && field == "_id" {
			f.ids = append(f.ids, id)
		}
	}
	return f
}

func parseAnd(data []json.RawMessage) (all filter, err error) {
	parts := make([]filter, len(data))
	for i := range data {
		parts[i], err = parseFilter(data[i])
		if err != nil {
			return filter{}, err
		}
		if parts[i].ids != nil {
			all.ids = parts[i].ids
		}
	}
	all.matches = func(r row) bool {
		return !slices.ContainsFunc(parts, func(part filter) bool { return !part.matches(r) })
	}
	return all, nil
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
