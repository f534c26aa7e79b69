package frame

import (
	"errors"
	"fmt"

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
