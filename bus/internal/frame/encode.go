package frame

import (
	"encoding/json"
	"strconv"
	"sync"
)

// Encode returns f as it travels. It checks nothing.
func (f *Frame) Encode() []byte {
	data, _ := f.encode(make([]byte, 0, f.size(f.Body)), f.Body)
	return data
}

// EncodeChecked returns the frame of h whose body is the parts joined, or why a
// host could not parse it. Once it has been sent, it may be given to [Recycle].
func (h *Header) EncodeChecked(parts ...[]byte) ([]byte, error) {
	if err := h.Check(); err != nil {
		return nil, err
	}
	var room []byte
	if size := h.size(parts...); size > spareBytes {
		room = make([]byte, 0, size)
	} else {
		room = spares.Get().(*[spareBytes]byte)[:0]
	}
	data, body := h.encode(room, parts...)
	if len(body) > 0 {
		if err := CheckBody(body); err != nil {
			return nil, err
		}
	}
	return data, nil
}

// spareBytes is room for most frames.
const spareBytes = 2048

var spares = sync.Pool{New: func() any { return new([spareBytes]byte) }}

// Recycle takes back a frame that nobody refers to any more.
func Recycle(data []byte) {
	if cap(data) == spareBytes {
		spares.Put((*[spareBytes]byte)(data[:spareBytes]))
	}
}

// size is enough for a usual frame.
func (h *Header) size(parts ...[]byte) int {
	const keyBytes = 160
	size := keyBytes + len(h.Sender) + len(h.ExpectedResponder) + len(h.Destination) + len(h.Path) + len(h.Interface) + len(h.Member)
	for _, part := range parts {
		size += len(part)
	}
	return size
}

// encode writes the header itself, since a JSON library's encoder takes more
// stack than the rest of a call, and each call in flight has a stack of its own.
func (h *Header) encode(room []byte, parts ...[]byte) (data, body []byte) {
	data = appendText(room, `{"header":{"kind":`, string(h.Kind))
	data = strconv.AppendUint(append(data, `,"serial":`...), h.Serial, 10)
	if h.ReplySerial != 0 {
		data = strconv.AppendUint(append(data, `,"reply_serial":`...), h.ReplySerial, 10)
	}
	data = appendName(data, `,"sender":`, h.Sender)
	data = appendName(data, `,"expected_responder":`, h.ExpectedResponder)
	data = appendName(data, `,"destination":`, h.Destination)
	data = appendName(data, `,"path":`, h.Path)
	data = appendName(data, `,"interface":`, h.Interface)
	data = appendName(data, `,"member":`, h.Member)
	data = appendName(data, `,"error_name":`, h.ErrorName)
	data = appendFlag(data, `,"confidential":true`, h.Confidential)
	data = appendFlag(data, `,"sensitive":true`, h.Sensitive)
	data = appendFlag(data, `,"stream_reply":true`, h.StreamReply)

	headerEnd := len(data) + len("}")
	data = append(data, `},"body":`...)
	start := len(data)
	for _, part := range parts {
		data = append(data, part...)
	}
	if body = data[start:]; len(body) == 0 || string(body) == "null" {
		data, body = data[:headerEnd], nil
	}
	return append(data, '}'), body
}

func appendText(data []byte, key, text string) []byte {
	data = append(data, key...)
	for i := range len(text) {
		if !plain[text[i]] {
			quoted, _ := json.Marshal(text) // a string always encodes
			return append(data, quoted...)
		}
	}
	return append(append(append(data, '"'), text...), '"')
}

func appendName(data []byte, key, name string) []byte {
	if name == "" {
		return data
	}
	return appendText(data, key, name)
}

func appendFlag(data []byte, member string, set bool) []byte {
	if !set {
		return data
	}
	return append(data, member...)
}
