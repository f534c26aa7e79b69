// Package frame reads and writes the frames of TinyBus wire protocol 2.
//
// A body is opaque here. It is checked and passed on, and never decoded.
package frame

import (
	"errors"
	"fmt"
)

// MaxBytes is the size of the largest frame that a broker forwards.
const MaxBytes = 16 << 20

// Kind says what a frame is for.
type Kind string

// The kinds of frame.
const (
	Call           Kind = "method_call"
	Return         Kind = "method_return"
	Error          Kind = "error"
	Signal         Kind = "signal"
	DirectedSignal Kind = "directed_signal"
)

// A Header says where a frame goes. A zero field, other than Serial, is absent.
type Header struct {
	Kind              Kind   `json:"kind"`
	Serial            uint64 `json:"serial"`
	ReplySerial       uint64 `json:"reply_serial,omitzero"`
	Sender            string `json:"sender,omitzero"`
	ExpectedResponder string `json:"expected_responder,omitzero"`
	Destination       string `json:"destination,omitzero"`
	Path              string `json:"path,omitzero"`
	Interface         string `json:"interface,omitzero"`
	Member            string `json:"member,omitzero"`
	ErrorName         string `json:"error_name,omitzero"`
	Confidential      bool   `json:"confidential,omitzero"`
	Sensitive         bool   `json:"sensitive,omitzero"`
	StreamReply       bool   `json:"stream_reply,omitzero"`
}

// A Frame is one message. An empty Body is absent, which reads as null.
type Frame struct {
	Header
	Body []byte
}

// Check reports why a host would refuse to parse h.
func (h *Header) Check() error {
	switch h.Kind {
	case Call, Return, Error, Signal, DirectedSignal:
	default:
		return errors.New("the header has no known kind")
	}
	for _, name := range [...]struct {
		key, value string
		valid      func(string) bool
	}{
		{"sender", h.Sender, IsBusName},
		{"expected_responder", h.ExpectedResponder, IsBusName},
		{"destination", h.Destination, IsBusName},
		{"path", h.Path, IsPath},
		{"interface", h.Interface, IsInterface},
		{"member", h.Member, IsMember},
	} {
		if name.value != "" && !name.valid(name.value) {
			return fmt.Errorf("the header's %s is not a valid name", name.key)
		}
	}
	return nil
}
