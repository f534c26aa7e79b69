package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tinyhumansai/tinyeventqueues/internal/eventjson"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/normalize"
)

// Requests is the format whose objects are arguments of IngestRaw, so that each
// payload has its own format, source and headers.
const Requests = "requests"

func (r *Reader) normalize(data []byte) ([]event.Event, error) {
	request := r.Request
	request.Body, request.NowMS = bytes.Clone(data), r.Now()
	request.Roles = &r.roles
	if request.Format == Requests {
		if err := unwrap(&request); err != nil {
			return nil, err
		}
	}
	return normalize.Events(request)
}

// unwrap replaces request with the one in its body. What that leaves out stays.
func unwrap(request *normalize.Request) error {
	if _, err := eventjson.CheckRaw(request.Body); err != nil {
		return err
	}
	inner := struct {
		Format  string            `json:"format"`
		Source  string            `json:"source"`
		Body    json.RawMessage   `json:"body"`
		Headers map[string]string `json:"headers"`
		Agent   normalize.Agent   `json:"agent"`
		// A recording says when each request came, so that it replays at its own pace.
		ReceivedAtMS json.Number `json:"received_at_ms"`
	}{Source: request.Source, Agent: request.Agent}
	// Decoding would otherwise write into the list that every request shares.
	inner.Agent.Groups = slices.Clone(inner.Agent.Groups)
	var mistyped *json.UnmarshalTypeError
	switch err := json.Unmarshal(request.Body, &inner); {
	case errors.As(err, &mistyped):
		return fmt.Errorf("%s: must not hold a JSON %s", mistyped.Field, mistyped.Value)
	case err != nil:
		return err
	case inner.Format == "":
		return errors.New("format: is required")
	case inner.Source == "":
		return errors.New("source: is required")
	case inner.Body == nil:
		return errors.New("body: is required")
	}

	request.Format, request.Source, request.Agent, request.Body = inner.Format, inner.Source, inner.Agent, inner.Body
	if inner.ReceivedAtMS != "" {
		ms, err := inner.ReceivedAtMS.Float64()
		if err != nil || ms < 0 || ms > 1<<53 || ms != math.Trunc(ms) {
			return errors.New("received_at_ms: must be a whole number of milliseconds since 1970")
		}
		// To normalize, a time of zero means now.
		request.NowMS = max(int64(ms), 1)
	}
	if inner.Headers != nil {
		request.Headers = inner.Headers
	}
	// The body is the text received, or the payload itself.
	var text string
	if json.Unmarshal(inner.Body, &text) == nil {
		request.Body = []byte(text)
	}
	return nil
}
