package eventjson

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/goccy/go-json/jsontext"
	json "github.com/goccy/go-json/v2"

	"github.com/tinyhumansai/tinyeventqueues/internal/jsonobject"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

var (
	// fromPrograms reads exactly what the contract allows.
	fromPrograms = json.WithUnmarshalers(jsonobject.KeepRaw)
	// fromPeople also reads the spellings that people and their tools put in files.
	fromPeople = json.WithUnmarshalers(json.JoinUnmarshalers(jsonobject.KeepRaw, json.UnmarshalFunc(decodeWholeNumber)))
)

// DecodeEvent decodes one event from a file, so it takes kind in any letter case
// and a whole number in any spelling. The event passes [Check] and shares no
// memory with data. The error is an [*Error].
func DecodeEvent(data []byte) (event.Event, error) {
	e, err := jsonobject.DecodeUnder[event.Event](&eventField, data, fromPeople)
	if err == nil {
		e.Kind = event.Kind(strings.ToLower(string(e.Kind)))
		err = finish(&e)
	}
	if err != nil {
		return event.Event{}, err
	}
	return e, nil
}

// DecodeIngest decodes the argument of Ingest, {"events": [...]}. Each event
// passes [Check], and one bad event fails them all. The error is an [*Error].
func DecodeIngest(argument []byte) ([]event.Event, error) {
	ingest, err := jsonobject.DecodeUnder[struct {
		Events []event.Event `json:"events"`
	}](&ingestField, argument, fromPrograms)
	if err != nil {
		return nil, err
	}
	for i := range ingest.Events {
		if err := finish(&ingest.Events[i]); err != nil {
			return nil, jsonobject.Within(fmt.Sprintf("events[%d]", i), err)
		}
	}
	return ingest.Events, nil
}

// finish checks a decoded event, and gives it the one form that it has in a store.
func finish(e *event.Event) error {
	if len(e.Media) == 0 {
		e.Media = nil
	}
	if e.Alert != nil && e.Alert.Key == "" {
		e.Alert = nil
	}
	if e.Raw != nil {
		_ = (*jsontext.Value)(&e.Raw).Compact() // The decoder has checked its syntax.
	}
	_, err := Check(e)
	return err
}

var errNotWhole = errors.New("not a whole number")

// decodeWholeNumber reads 1800000000000, 1.8e12 and 1800000000000.0 alike, in
// quotes or not, without the rounding of a float64.
func decodeWholeNumber(text []byte, into *uint64) error {
	const maxDigits, exactBits = 64, 256
	if plain, err := strconv.ParseUint(string(text), 10, 64); err == nil {
		*into = plain
		return nil
	}
	if len(text) > maxDigits {
		return errNotWhole
	}
	number, _, err := big.ParseFloat(strings.Trim(string(text), `" `), 10, exactBits, big.ToZero)
	if err != nil || !number.IsInt() {
		return errNotWhole
	}
	whole, accuracy := number.Uint64()
	if accuracy != big.Exact {
		return errNotWhole
	}
	*into = whole
	return nil
}
