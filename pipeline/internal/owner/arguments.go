package owner

import (
	"encoding/json"

	"github.com/tinyhumansai/tinyeventqueues/internal/jsonobject"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// object returns a decoder of an argument in which the given paths are required.
func object[In any](required ...string) func([]byte) (In, error) {
	return func(argument []byte) (In, error) { return jsonobject.Decode[In](argument, required...) }
}

// closedObject decodes an argument in which a misspelt key would widen what is selected.
func closedObject[In any](argument []byte) (In, error) { return jsonobject.DecodeClosed[In](argument) }

// decodeRedriveAll refuses unknown keys, since a misspelt "ids" would mean all.
func decodeRedriveAll(argument []byte) (Selection, error) {
	in, err := jsonobject.DecodeClosed[struct {
		IDs []string `json:"ids"`
	}](argument)
	return Selection{IDs: in.IDs, All: in.IDs == nil}, err
}

func decodePurgeDead(argument []byte) (Selection, error) {
	in, err := jsonobject.DecodeClosed[Selection](argument)
	if err == nil && in.All == (in.IDs != nil) {
		err = &jsonobject.Error{Why: `needs either "ids" or "all": true`}
	}
	return in, err
}

// decodeAddSilence refuses unknown keys in the silence, since a misspelt one would
// silence more than was meant.
func decodeAddSilence(argument []byte) (event.Silence, error) {
	in, err := jsonobject.Decode[struct {
		Silence json.RawMessage `json:"silence"`
	}](argument, "silence")
	if err != nil {
		return event.Silence{}, err
	}
	silence, err := jsonobject.DecodeClosed[event.Silence](in.Silence, "until_ms")
	if err == nil && silence.ID != "" {
		err = &jsonobject.Error{Path: "id", Why: "is given by the pipeline"}
	}
	return silence, jsonobject.Within("silence", err)
}
