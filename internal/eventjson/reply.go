package eventjson

import (
	"fmt"

	json "github.com/goccy/go-json/v2"
)

// EncodeReply returns a method's reply as JSON. A nil list is written as [], since a
// host refuses null there.
func EncodeReply(reply any) ([]byte, error) {
	data, err := json.Marshal(reply, repairingEncoding, json.Deterministic(true))
	if err != nil {
		// The library's message can quote the value.
		return nil, fmt.Errorf("a %T does not encode as JSON", reply)
	}
	return data, nil
}
