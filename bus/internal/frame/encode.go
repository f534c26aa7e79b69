package frame

import (
	"errors"

	jsonv1 "github.com/goccy/go-json"
	"github.com/goccy/go-json/jsontext"
	json "github.com/goccy/go-json/v2"

	"github.com/tinyhumansai/tinyeventqueues/internal/portable"
)

// encoding follows encoding/json, but for its needless escapes, with which a
// reply that repeats a call's strings could outgrow a frame when the call did not.
var encoding = json.JoinOptions(jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false), jsontext.EscapeForJS(false))

// Encode returns the frame of h and body, or why a host could not parse it. A nil body
// is left out. The error never quotes the body.
func (h *Header) Encode(body any) ([]byte, error) {
	if err := h.Check(); err != nil {
		return nil, err
	}
	data, err := h.EncodeUnchecked(body)
	if err != nil {
		return nil, err
	}
	return data, portable.Check(data, MaxDepth)
}

// EncodeUnchecked is [Header.Encode] for a header and a body that have passed a host's checks.
func (h *Header) EncodeUnchecked(body any) ([]byte, error) {
	data, err := json.Marshal(struct {
		Header *Header `json:"header"`
		Body   any     `json:"body,omitzero"`
	}{h, body}, encoding)
	if err != nil {
		return nil, errors.New("the body does not encode, or is invalid JSON") // The library's message can quote it.
	}
	return data, nil
}
