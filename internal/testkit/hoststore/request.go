package hoststore

import (
	"slices"
	"strings"

	"github.com/goccy/go-json"

	"github.com/tinyhumansai/tinyeventqueues/bus"
)

// The real service's limits.
const (
	maxItems   = 1000 // of a page, and of a batch's ops and its checks
	maxBytes   = 8 << 20
	maxIDBytes = 512
)

// granted lists the collections that the host lets the module use.
var granted = []string{
	"teq.ambient", "teq.buckets", "teq.cadence", "teq.coalesce", "teq.conversations", "teq.digest",
	"teq.habituation", "teq.outcomes", "teq.redriven", "teq.staged", "teq.threads", "teq.tombstones",
}

// The host's errors are one word, with no detail.
var (
	errMalformed   = denied("malformed-request")
	errInvalid     = failure("invalid_input")
	errConflict    = failure("conflict")
	errUnsupported = failure("unsupported")
)

func failure(word string) error {
	return &bus.Error{Name: "ai.tinyhumans.tinystorage.Error.Storage", Message: word}
}

func denied(word string) error {
	return &bus.Error{Name: "ai.tinyhumans.tinystorage.Error.Denied", Message: word}
}

// fields gives a pointer to decode into for each key that an object may have.
type fields map[string]any

// decode reads an object as the host does, and as a Go decoder alone does not:
// keys match in case, an unknown key is refused, and so is a missing required one.
func (f fields) decode(data json.RawMessage, required ...string) error {
	var object map[string]json.RawMessage
	if json.Unmarshal(data, &object) != nil || object == nil {
		return errMalformed
	}
	for key, value := range object {
		if f[key] == nil || json.Unmarshal(value, f[key]) != nil {
			return errMalformed
		}
	}
	for _, key := range required {
		if isNull(object[key]) {
			return errMalformed
		}
	}
	return nil
}

func isNull(value json.RawMessage) bool { return value == nil || string(value) == "null" }

func checkCollection(collection string) error {
	if !slices.Contains(granted, collection) {
		return denied("target-not-granted")
	}
	return nil
}

// A target is the document that a request, a check or an op is about.
type target struct{ collection, id string }

func (t target) check() error {
	if err := checkCollection(t.collection); err != nil {
		return err
	}
	if t.id == "" || len(t.id) > maxIDBytes || strings.ContainsRune(t.id, 0) {
		return errInvalid
	}
	return nil
}
