package frame

import (
	"bytes"

	json "github.com/goccy/go-json/v2"
)

// Encode returns f as it travels. It checks nothing.
func (f *Frame) Encode() []byte { return f.encode(f.Body) }

// EncodeChecked returns the frame of h and body, or why a host could not parse it.
func (h *Header) EncodeChecked(body []byte) ([]byte, error) {
	if err := h.Check(); err != nil {
		return nil, err
	}
	if len(body) > 0 {
		if err := CheckBody(body); err != nil {
			return nil, err
		}
	}
	return h.encode(body), nil
}

// encode copies the body as it is, where the library would parse it once more.
func (h *Header) encode(body []byte) []byte {
	const usualHeaderBytes = 320
	out := bytes.NewBuffer(make([]byte, 0, usualHeaderBytes+len(body)))
	out.WriteString(`{"header":`)
	_ = json.MarshalWrite(out, h, unchecked) // Strings, numbers and booleans always encode.
	if len(body) > 0 && string(body) != "null" {
		out.WriteString(`,"body":`)
		out.Write(body)
	}
	out.WriteByte('}')
	return out.Bytes()
}
