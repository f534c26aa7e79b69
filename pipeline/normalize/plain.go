package normalize

import (
	"cmp"
	"encoding/json"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// Plain returns one trigger for any body at all, whatever the request's format.
// It is for a request that is authentic but that [Events] cannot read, because
// several senders never retry, and refusing it would lose it.
//
// Raw is the body if that is JSON or a form. Otherwise it is {"body": "…"}, or
// {"body_base64": "…"} for a body that is not text.
func Plain(r Request) (event.Event, error) {
	events, err := r.read(format{decode: anyBody, read: readPlain, secret: freeFormCredential})
	if err != nil {
		return event.Event{}, err
	}
	return events[0], nil
}

// anyBody returns a body as JSON, whatever it holds.
func anyBody(r *Request) (gjson.Result, error) {
	body, err := parse(r.Body)
	if err != nil { // Only JSON loses its credentials later, so any other body must lose them now.
		body, err = parseJSONOrForm([]byte(redact.Body(string(r.Body), freeFormCredential)))
	}
	if err == nil && body.Type == gjson.JSON {
		return body, nil
	}
	var wrapped struct {
		Text   string `json:"body,omitempty"`
		Binary []byte `json:"body_base64,omitempty"`
	}
	if masked := redact.Body(string(r.Body), anyCredential); utf8.ValidString(masked) {
		wrapped.Text = masked
	} else {
		wrapped.Binary = []byte(masked)
	}
	object, err := json.Marshal(wrapped)
	return gjson.ParseBytes(object), err
}

func readPlain(r *Request, body gjson.Result) ([]event.Event, error) {
	e := r.webhook(event.Event{}, body)
	e.Text = cmp.Or(e.Text, placeholder("empty request"))
	return from(body, e), nil
}
