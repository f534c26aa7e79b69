package normalize

import (
	"cmp"
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/tinyhumansai/tinyeventqueues/internal/jsonobject"
)

// argument is the JSON form of a [Request].
type argument struct {
	Format  string            `json:"format"`
	Source  *string           `json:"source"`
	Body    json.RawMessage   `json:"body"`
	Headers map[string]string `json:"headers"`
	Agent   Agent             `json:"agent"`
	// A recording says when each request came, so that it replays at its own pace.
	ReceivedAtMS json.RawMessage `json:"received_at_ms"`
}

// ParseRequest decodes the argument of the method IngestRaw. Its body is the text
// that the platform sent, as a JSON string, or else the payload itself. Whatever
// the argument leaves out is taken from defaults.
func ParseRequest(data []byte, defaults Request) (Request, error) {
	arg, err := jsonobject.Decode[argument](data, "format", "body")
	if err != nil {
		return Request{}, err
	}
	r := defaults
	r.Format, r.Body = arg.Format, arg.Body
	if arg.Source != nil {
		r.Source = *arg.Source
	}
	if r.Source == "" {
		return Request{}, &jsonobject.Error{Path: "source", Why: jsonobject.WhyMissing}
	}
	var text string
	if json.Unmarshal(arg.Body, &text) == nil {
		r.Body = []byte(text)
	}
	if arg.Headers != nil {
		r.Headers = arg.Headers
	}
	r.Agent.ID, r.Agent.Name = cmp.Or(arg.Agent.ID, r.Agent.ID), cmp.Or(arg.Agent.Name, r.Agent.Name)
	if arg.Agent.Groups != nil {
		r.Agent.Groups = arg.Agent.Groups
	}
	if arg.ReceivedAtMS != nil {
		ms, err := strconv.ParseFloat(strings.Trim(string(arg.ReceivedAtMS), `"`), 64)
		if err != nil || ms < 0 || ms > 1<<53 || ms != math.Trunc(ms) {
			return Request{}, &jsonobject.Error{Path: "received_at_ms", Why: "must be a whole number of milliseconds since 1970"}
		}
		r.NowMS = max(int64(ms), 1) // Zero would mean now.
	}
	return r, nil
}
