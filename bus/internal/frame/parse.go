package frame

import (
	"errors"
	"fmt"
	"slices"

	"github.com/goccy/go-json/jsontext"
	json "github.com/goccy/go-json/v2"
	"github.com/tidwall/gjson"
	"github.com/tinyhumansai/tinyeventqueues/internal/portable"
)

// MaxDepth is the deepest nesting that a host parses, the frame's own object
// included.
const MaxDepth = 127

// ErrBody occurs when a frame has a good header, and a body that is not JSON or
// is nested too deeply to decode. Such a call can still be answered.
var ErrBody = errors.New("the body")

// unchecked lets through what a body's own decoder refuses with a better error.
var unchecked = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// CheckBody reports why a host could not parse body inside a frame.
func CheckBody(body []byte) error { return portable.Check(body, MaxDepth-1) }

// Split reads a frame that was received, and leaves its body to whoever decodes
// it. With [ErrBody], it still returns the header.
func Split(data []byte) (Frame, error) {
	var wire struct {
		Header Header         `json:"header"`
		Body   jsontext.Value `json:"body"`
	}
	err := json.Unmarshal(data, &wire, unchecked)
	if err == nil {
		return Frame{wire.Header, wire.Body}, wire.Header.Check()
	}
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return Frame{}, errors.New("the frame or a field of its header has the wrong type")
	}
	// The header may follow the body, and gjson passes over a body of any depth.
	var header Header
	if jsontext.Pointer("/body").Contains(syntax.JSONPointer) &&
		json.Unmarshal([]byte(gjson.GetBytes(data, "header").Raw), &header) == nil && header.Check() == nil {
		return Frame{Header: header}, fmt.Errorf("%w: %w", ErrBody, portable.Explain(err))
	}
	return Frame{}, portable.Explain(err)
}

// Parse reads a frame as strictly as a host does.
func Parse(data []byte) (Frame, error) {
	if err := portable.Check(data, MaxDepth); err != nil {
		return Frame{}, err
	}
	f, err := Split(data)
	if err != nil {
		return Frame{}, err
	}
	if err := checkMembers(gjson.ParseBytes(data), "header"); err != nil {
		return Frame{}, err
	}
	return f, nil
}

// checkMembers finds in a frame, or in its header, what Go reads as absent or
// lets a later key replace, and a host refuses.
func checkMembers(object gjson.Result, required string) error {
	seen := make([]string, 0, 16)
	for key, value := range object.ForEach {
		refused := slices.Contains(seen, key.Str)
		switch key.Str {
		case "header":
			if err := checkMembers(value, "serial"); err != nil {
				return err
			}
		case "sender", "expected_responder", "destination", "path", "interface", "member":
			refused = refused || value.Raw == `""`
		case "serial", "confidential", "sensitive", "stream_reply":
			refused = refused || value.Raw == "null"
		case "body", "kind", "reply_serial", "error_name":
		default:
			continue
		}
		if refused {
			return fmt.Errorf("the frame's %s is repeated or invalid", key.Str)
		}
		seen = append(seen, key.Str)
	}
	if !slices.Contains(seen, required) {
		return fmt.Errorf("the frame has no %s", required)
	}
	return nil
}

// Items returns the values of a JSON array, whose strings are left unchecked.
func Items(array []byte) ([][]byte, error) {
	var values []jsontext.Value
	if json.Unmarshal(array, &values, unchecked) != nil || values == nil {
		return nil, errors.New("not a JSON array")
	}
	items := make([][]byte, len(values))
	for i, value := range values {
		items[i] = value
	}
	return items, nil
}
