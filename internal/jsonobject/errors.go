package jsonobject

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/goccy/go-json/jsontext"
	json "github.com/goccy/go-json/v2"

	"github.com/tinyhumansai/tinyeventqueues/internal/portable"
)

// WhyMissing is the Why of an [Error] for a required field that is absent.
const WhyMissing = "is required"

// An Error says where a payload is wrong, and why. It never quotes the payload.
type Error struct {
	Path string // such as events[3].sender.id; empty for the whole value
	Why  string
}

func (e *Error) Error() string {
	if e.Path == "" {
		return e.Why
	}
	return e.Path + ": " + e.Why
}

// Within returns err with its path continued from parent. Errors of other
// types, and nil, pass through.
func Within(parent string, err error) error {
	e, ok := errors.AsType[*Error](err)
	switch {
	case !ok:
		return err
	case e.Path == "" || e.Path[0] == '[':
		return &Error{Path: parent + e.Path, Why: e.Why}
	}
	return &Error{Path: parent + "." + e.Path, Why: e.Why}
}

// Explain turns the JSON library's error about a T into an [*Error]. The library's own
// message quotes the value.
func Explain[T any](err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return &Error{Path: pathIn[T](syntax.JSONPointer), Why: portable.Explain(syntax).Error()}
	}
	mistyped, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return &Error{Why: portable.Explain(err).Error()}
	}
	want := mistyped.GoType
	if want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	if errors.Is(err, json.ErrUnknownName) {
		key := fmt.Sprintf("%.64s", mistyped.JSONPointer.LastToken())
		path := strings.TrimPrefix(pathIn[T](mistyped.JSONPointer.Parent())+"."+key, ".")
		return &Error{Path: path, Why: fmt.Sprintf("unknown key; the nearest is %q", nearestKey(want, strings.ToLower(key)))}
	}
	why := "must be " + typeNames[want.Kind()]
	if mistyped.Err == nil {
		why += ", not " + kindNames[mistyped.JSONKind]
	}
	return &Error{Path: pathIn[T](mistyped.JSONPointer), Why: why}
}

var typeNames = map[reflect.Kind]string{
	reflect.String: "a string", reflect.Bool: "true or false", reflect.Slice: "an array", reflect.Struct: "an object", reflect.Map: "an object",
	reflect.Uint32: "a whole number from 0 to 4294967295", reflect.Uint64: "a whole number from 0 to 18446744073709551615",
}

var kindNames = map[jsontext.Kind]string{
	'"': "a string", '0': "a number", 't': "a boolean", 'f': "a boolean", '{': "an object", '[': "an array",
}

// pathIn writes a JSON pointer into a T as a path such as media[1].uri. The
// path ends where T's own fields do, because any further key is the sender's text.
func pathIn[T any](pointer jsontext.Pointer) string {
	path, t := "", reflect.TypeFor[T]()
	for token := range pointer.Tokens() {
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		switch {
		case t.Kind() == reflect.Struct:
			token, t = fieldOf(t, token)
			path += "." + token
		case t.Kind() == reflect.Map: // Its keys are names, such as those of headers.
			path, t = fmt.Sprintf("%s.%.64s", path, token), t.Elem()
		case t.Kind() == reflect.Slice && t.Elem().Kind() != reflect.Uint8 && strings.Trim(token, "0123456789") == "":
			path, t = fmt.Sprintf("%s[%s]", path, token), t.Elem()
		default:
			return strings.TrimPrefix(path, ".")
		}
	}
	return strings.TrimPrefix(path, ".")
}

// fieldOf returns the name to show for a key of the struct t, and its type.
func fieldOf(t reflect.Type, key string) (string, reflect.Type) {
	for _, field := range reflect.VisibleFields(t) {
		if keyOf(field) == key {
			return key, field.Type
		}
	}
	return "(unknown field)", reflect.TypeFor[any]()
}

// nearestKey returns the key of the struct t that an unknown key was most likely meant to be.
func nearestKey(t reflect.Type, unknown string) string {
	return keyOf(slices.MinFunc(reflect.VisibleFields(t), func(a, b reflect.StructField) int {
		return levenshtein.ComputeDistance(unknown, keyOf(a)) - levenshtein.ComputeDistance(unknown, keyOf(b))
	}))
}

func keyOf(field reflect.StructField) string {
	key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return key
}
