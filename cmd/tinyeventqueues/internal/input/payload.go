package input

import (
	"bytes"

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
		var err error
		if request, err = normalize.ParseRequest(data, request); err != nil {
			return nil, err
		}
	}
	if r.Mappings != nil && request.Format == "composio" {
		request.Mapping = r.Mappings()
	}
	return normalize.Events(request)
}
