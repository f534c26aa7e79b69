package pattern

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// A Path leads to a field of an event, by the names in its JSON: "sender.id" or
// "raw.check_run.conclusion".
type Path struct {
	name  string
	field field
	index int // in fieldNames, or -1 for a path in raw
}

// A field appends the values that an event has at one path.
type field func(values []Value, e *event.Event) []Value

// A Value is one text, number or truth value of an event, in lower case.
type Value struct {
	text     string
	isNumber bool
}

func (v Value) String() string { return v.text }

func appendText(values []Value, text string) []Value {
	if text == "" {
		return values
	}
	return append(values, Value{text: strings.ToLower(text)})
}

func text(get func(*event.Event) string) field {
	return func(values []Value, e *event.Event) []Value { return appendText(values, get(e)) }
}

func truth(get func(*event.Event) bool) field {
	return text(func(e *event.Event) string { return strconv.FormatBool(get(e)) })
}

func number(get func(*event.Event) *uint64) field {
	return func(values []Value, e *event.Event) []Value {
		if n := get(e); n != nil {
			return append(values, Value{strconv.FormatUint(*n, 10), true})
		}
		return values
	}
}

func media(get func(event.Media) string) field {
	return func(values []Value, e *event.Event) []Value {
		for _, m := range e.Media {
			values = appendText(values, get(m))
		}
		return values
	}
}

func orZero[T any](p *T) (value T) {
	if p != nil {
		return *p
	}
	return value
}

// fields has every path outside raw.
var fields = map[string]field{
	"event_id":             text(func(e *event.Event) string { return e.ID }),
	"source":               text(func(e *event.Event) string { return e.Source }),
	"conversation_key":     text(func(e *event.Event) string { return e.Conversation }),
	"thread_key":           text(func(e *event.Event) string { return orZero(e.Thread) }),
	"sender.id":            senderIDs,
	"sender.display":       text(func(e *event.Event) string { return e.Sender.Display }),
	"sender.is_self":       truth(func(e *event.Event) bool { return e.Sender.Self }),
	"sender.is_bot":        truth(func(e *event.Event) bool { return e.Sender.Bot }),
	"kind":                 text(func(e *event.Event) string { return string(e.Kind) }),
	"addressed_to_agent":   truth(func(e *event.Event) bool { return e.Addressed }),
	"is_direct":            truth(func(e *event.Event) bool { return e.Direct }),
	"text":                 text(func(e *event.Event) string { return e.Text }),
	"media.kind":           media(func(m event.Media) string { return m.Kind }),
	"media.uri":            media(func(m event.Media) string { return m.URI }),
	"media.mime":           media(func(m event.Media) string { return m.MIME }),
	"target_event_id":      text(func(e *event.Event) string { return e.Target }),
	"group_key":            text(func(e *event.Event) string { return e.Group }),
	"severity":             text(func(e *event.Event) string { return string(e.Severity) }),
	"alert.key":            text(func(e *event.Event) string { return orZero(e.Alert).Key }),
	"alert.status":         text(func(e *event.Event) string { return string(orZero(e.Alert).Status) }),
	"received_at_ms":       number(func(e *event.Event) *uint64 { return &e.ReceivedAtMS }),
	"raw_ref.uri":          text(func(e *event.Event) string { return orZero(e.RawRef).URI }),
	"raw_ref.content_type": text(func(e *event.Event) string { return orZero(e.RawRef).ContentType }),
	"raw_ref.size":         number(func(e *event.Event) *uint64 { return orZero(e.RawRef).Size }),
}

var fieldNames = slices.Sorted(maps.Keys(fields))

// senderIDs gives a sender's id, and first the mail address in it if there is one.
func senderIDs(values []Value, e *event.Event) []Value {
	if address := Address(e.Sender.ID); address != e.Sender.ID {
		values = appendText(values, address)
	}
	return appendText(values, e.Sender.ID)
}

// Address returns the mail address in "Ada <ada@x.example>", or else all of text.
// The last brackets count, since a sender chooses what stands before them.
func Address(text string) string {
	open := strings.LastIndexByte(text, '<')
	if address, closed := strings.CutSuffix(text[open+1:], ">"); open >= 0 && closed && strings.Index(address, "@") > 0 {
		return address
	}
	return text
}

// NewPath returns a path, or an error if no event can have it.
func NewPath(name string) (Path, error) {
	if f := fields[name]; f != nil {
		return Path{name, f, slices.Index(fieldNames, name)}, nil
	}
	inRaw, ok := strings.CutPrefix(name, "raw.")
	if name == "raw" {
		inRaw = ""
	} else if !ok || inRaw == "" {
		return Path{}, fmt.Errorf("no event has the path %.80q; the paths are %s, and those that start with \"raw.\"",
			name, strings.Join(fieldNames, ", "))
	}
	return Path{name, func(values []Value, e *event.Event) []Value {
		return appendRaw(values, gjson.ParseBytes(e.Raw), inRaw)
	}, -1}, nil
}

// appendRaw appends the values at a path in a payload. A list stands for each of
// its items, unless the path names one by its position. A key may contain dots.
func appendRaw(values []Value, at gjson.Result, path string) []Value {
	switch {
	case at.IsArray():
		step, rest, _ := strings.Cut(path, ".")
		if _, err := strconv.ParseUint(step, 10, 31); err == nil {
			return appendRaw(values, at.Get(step), rest)
		}
		for _, item := range at.ForEach {
			if !item.IsArray() { // Lists in lists would take time out of proportion.
				values = appendRaw(values, item, path)
			}
		}
	case path != "" && at.IsObject():
		for key, value := range at.ForEach {
			if rest, ok := strings.CutPrefix(path, key.Str); ok && key.Str != "" && (rest == "" || rest[0] == '.') {
				values = appendRaw(values, value, strings.TrimPrefix(rest, "."))
			}
		}
	case path != "" || at.Type == gjson.Null:
	case at.Type == gjson.Number:
		values = append(values, Value{strings.ToLower(at.Raw), true})
	default:
		values = appendText(values, at.String()) // An object is its JSON, so "*" finds that it is there.
	}
	return values
}
