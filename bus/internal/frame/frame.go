// Package frame reads and writes the frames of TinyBus wire protocol 2.
//
// A body is opaque here. It is checked in one pass or merely skipped, and is
// never decoded.
package frame

import (
	"errors"
	"fmt"

	"github.com/goccy/go-json"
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
	ReplySerial       uint64 `json:"reply_serial,omitempty"`
	Sender            string `json:"sender,omitempty"`
	ExpectedResponder string `json:"expected_responder,omitempty"`
	Destination       string `json:"destination,omitempty"`
	Path              string `json:"path,omitempty"`
	Interface         string `json:"interface,omitempty"`
	Member            string `json:"member,omitempty"`
	ErrorName         string `json:"error_name,omitempty"`
	Confidential      bool   `json:"confidential,omitempty"`
	Sensitive         bool   `json:"sensitive,omitempty"`
	StreamReply       bool   `json:"stream_reply,omitempty"`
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

// Encode returns f as it travels. It checks nothing: see [Header.Check] and
// [CheckBody].
func (f *Frame) Encode() []byte {
	header, _ := json.Marshal(&f.Header) // strings, integers and booleans always encode
	out := make([]byte, 0, len(`{"header":,"body":}`)+len(header)+len(f.Body))
	out = append(append(out, `{"header":`...), header...)
	if len(f.Body) > 0 && string(f.Body) != "null" {
		out = append(append(out, `,"body":`...), f.Body...)
	}
	return append(out, '}')
}
