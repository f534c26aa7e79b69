package normalize

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/eventjson"
)

// parse checks that body is JSON, and compacts it, so that its layout changes
// neither a derived id nor whether it fits in an event.
func parse(body []byte) (gjson.Result, error) {
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	if len(bytes.TrimSpace(body)) == 0 {
		return gjson.Result{}, errors.New("is empty")
	}
	var compact bytes.Buffer
	if json.Compact(&compact, body) == nil {
		return gjson.Parse(compact.String()), nil
	}
	// Only Unmarshal says where the fault is.
	var offset int64
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(body, new(json.RawMessage))); ok {
		offset = syntax.Offset
	}
	return gjson.Result{}, fmt.Errorf("is not valid JSON at byte %d of %d", offset, len(body))
}

func jsonBody(r *Request) (gjson.Result, error) { return parse(r.Body) }

func jsonOrFormBody(r *Request) (gjson.Result, error) { return parseJSONOrForm(r.Body) }

// jsonBodyWith is like jsonBody, but also requires a string or a number at each of paths.
func jsonBodyWith(paths ...string) func(*Request) (gjson.Result, error) {
	return func(r *Request) (gjson.Result, error) {
		body, err := parse(r.Body)
		return body, cmp.Or(err, lacks(body, paths...))
	}
}

var formStart = regexp.MustCompile(`^\w[\w%.\[\]-]*=`)

// parseJSONOrForm also takes a URL-encoded form. Its field "payload" holds the
// JSON, or else its fields are read as the members of an object.
func parseJSONOrForm(body []byte) (gjson.Result, error) {
	if !formStart.Match(body) {
		return parse(body)
	}
	form, err := url.ParseQuery(string(bytes.TrimSpace(body)))
	if err != nil {
		return gjson.Result{}, errors.New("is not a valid form")
	}
	if form.Has("payload") {
		return parse([]byte(form.Get("payload")))
	}
	fields := map[string]string{}
	for name := range form {
		fields[name] = form.Get(name)
	}
	object, err := json.Marshal(fields)
	return gjson.ParseBytes(object), err
}

// each reads a payload, or each one in a list of them.
func each(body gjson.Result, read func(gjson.Result) ([]event.Event, error)) ([]event.Event, error) {
	if !body.IsArray() {
		return read(body)
	}
	var all []event.Event
	for index, payload := range body.ForEach {
		events, err := read(payload)
		if err != nil {
			return nil, fmt.Errorf("item %d %w", index.Int(), err)
		}
		all = append(all, events...)
		if len(all) > eventjson.MaxEvents {
			return nil, errTooMany
		}
	}
	return all, nil
}

// from gives events the payload that they came from.
func from(payload gjson.Result, events ...event.Event) []event.Event {
	raw := json.RawMessage(payload.Raw)
	for i := range events {
		events[i].Raw = raw
	}
	return events
}

// lacks returns an error for the first path that holds no string or number.
func lacks(object gjson.Result, paths ...string) error {
	for _, path := range paths {
		if scalar(object, path) == "" {
			return fmt.Errorf("has no %s", path)
		}
	}
	return nil
}

// firstOf returns the value at the first of paths that an object has.
func firstOf(object gjson.Result, paths ...string) (value gjson.Result) {
	for i := 0; i < len(paths) && !value.Exists(); i++ {
		value = object.Get(paths[i])
	}
	return value
}

// scalar returns the first string or number, other than "", at one of paths. A
// number keeps its digits.
func scalar(object gjson.Result, paths ...string) string {
	for _, path := range paths {
		if path == "" {
			continue
		}
		if text := scalarOf(object.Get(path)); text != "" {
			return text
		}
	}
	return ""
}

func scalarOf(value gjson.Result) string {
	if value.Type == gjson.Number {
		return value.Raw
	}
	return value.Str
}
