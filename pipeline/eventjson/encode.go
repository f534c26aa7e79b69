package eventjson

import (
	"bytes"
	"fmt"

	jsonv1 "github.com/goccy/go-json"
	"github.com/goccy/go-json/jsontext"
	json "github.com/goccy/go-json/v2"

	"github.com/tinyhumansai/tinyeventqueues/internal/portable"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

var (
	// strictEncoding writes an empty thread_key and an empty object in raw, which
	// differ from absent ones. It leaves raw as its sender wrote it, but for whitespace.
	strictEncoding = json.JoinOptions(
		jsonv1.OmitEmptyWithLegacySemantics(true), jsontext.PreserveRawStrings(true), jsontext.AllowDuplicateNames(true))
	// repairingEncoding also writes invalid UTF-8 as U+FFFD instead of failing.
	repairingEncoding = json.JoinOptions(strictEncoding, jsontext.AllowInvalidUTF8(true))
)

// AppendEvent appends e as one line of JSON, of the size that [Check] returns.
//
// The host can parse it even if e fails Check: invalid UTF-8 then becomes
// U+FFFD, and an invalid raw is left out.
func AppendEvent(dst []byte, e *event.Event) []byte {
	if len(e.Raw) > 0 && portable.Check(e.Raw, MaxDepth) != nil {
		e = new(*e)
		e.Raw = nil
	}
	return appendJSON(dst, e)
}

// AppendTurn appends t as one line of JSON. Its events must have passed [Check].
func AppendTurn(dst []byte, t *event.Turn) []byte { return appendJSON(dst, t) }

// A Delivery is the argument of the host's Deliver.
type Delivery struct {
	Turn *event.Turn `json:"turn"`
}

// A Question is the argument of the host's ClassifySalience.
type Question struct {
	Event *event.Event `json:"event"`
	Score uint32       `json:"score"`
}

// Encode returns a method's argument or reply as JSON. A nil list is written as [],
// since a host refuses null there.
func Encode(value any) ([]byte, error) {
	data, err := json.Marshal(value, repairingEncoding, json.Deterministic(true))
	if err != nil {
		// The library's message can quote the value.
		return nil, fmt.Errorf("a %T does not encode as JSON", value)
	}
	return data, nil
}

func appendJSON[T any](dst []byte, value *T) []byte {
	out := bytes.NewBuffer(dst)
	_ = json.MarshalWrite(out, value, repairingEncoding) // Only an invalid raw fails, and the callers rule that out.
	return out.Bytes()
}
