package bus

import (
	"fmt"

	"github.com/goccy/go-json"
	"github.com/goccy/go-json/jsontext"
	jsonv2 "github.com/goccy/go-json/v2"
)

// encoding follows encoding/json, but for its needless escapes, with which a
// reply that repeats a call's strings could outgrow a frame when the call did not.
var encoding = jsonv2.JoinOptions(json.DefaultOptionsV1(), jsontext.EscapeForHTML(false), jsontext.EscapeForJS(false))

// encode returns value as JSON. A [json.RawMessage] is taken as it is.
func encode(value any) ([]byte, error) {
	if raw, ok := value.(json.RawMessage); ok && len(raw) > 0 {
		return raw, nil
	}
	data, err := jsonv2.Marshal(value, encoding)
	if err != nil {
		// The library's message can quote the value.
		return nil, fmt.Errorf("%w: a %T does not encode as JSON", ErrUnsendable, value)
	}
	return data, nil
}
