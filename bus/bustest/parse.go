package bustest

import (
	"fmt"
	"slices"

	"github.com/goccy/go-json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/bus/internal/frame"
	"github.com/tinyhumansai/tinyeventqueues/internal/portable"
)

// parseFrame reads a frame as strictly as a host does.
func parseFrame(data []byte) (frame.Frame, error) {
	if err := portable.Check(data, frame.MaxDepth); err != nil {
		return frame.Frame{}, err
	}
	f, err := frame.Split(data)
	if err != nil {
		return frame.Frame{}, err
	}
	if err := checkMembers(gjson.ParseBytes(data), "header"); err != nil {
		return frame.Frame{}, err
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

// encodeFrame writes a frame that has been parsed, or that the broker has made. Like the
// real broker, it leaves out a body of null.
func encodeFrame(f *frame.Frame) []byte {
	var body any
	if len(f.Body) > 0 && string(f.Body) != "null" {
		body = jsontext.Value(f.Body)
	}
	data, _ := f.EncodeUnchecked(body) // The body is valid JSON.
	return data
}
