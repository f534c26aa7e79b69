package bus

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// encode returns value as JSON. A [json.RawMessage] is taken as it is.
func encode(value any) ([]byte, error) {
	if raw, ok := value.(json.RawMessage); ok && len(raw) > 0 {
		return raw, nil
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		// The library's message can quote the value.
		return nil, fmt.Errorf("%w: a %T does not encode as JSON", ErrUnsendable, value)
	}
	data := bytes.TrimSuffix(out.Bytes(), []byte("\n"))
	if bytes.Contains(data, []byte(`\u202`)) {
		data = []byte(shortEscapes.Replace(string(data)))
	}
	return data, nil
}

// shortEscapes undoes the encoder's needless escapes, with which a reply that
// repeats a call's strings could outgrow a frame when the call did not.
var shortEscapes = strings.NewReplacer(`\\`, `\\`, `\u2028`, "\u2028", `\u2029`, "\u2029")
