package normalize

import (
	"cmp"
	"encoding/json"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// readCloudEvents takes the structured, batched and binary modes of the HTTP
// binding.
func readCloudEvents(r *Request) ([]event.Event, error) {
	payload := r.Body
	structured := strings.HasPrefix(strings.ToLower(r.header("Content-Type")), "application/cloudevents")
	if !structured && r.header("ce-specversion") != "" {
		var err error
		if payload, err = structuredCloudEvent(r); err != nil {
			return nil, err
		}
	}
	body, err := parse(payload)
	if err != nil {
		return nil, err
	}
	return each(body, cloudEvent)
}

var escapeOrigin = strings.NewReplacer("%", "%25", "#", "%23")

func cloudEvent(ce gjson.Result) ([]event.Event, error) {
	if err := lacks(ce, "specversion", "id", "source", "type"); err != nil {
		return nil, err
	}
	origin := scalar(ce, "source")
	return from(ce, event.Event{
		ID:   escapeOrigin.Replace(origin) + "#" + scalar(ce, "id"),
		Kind: event.KindTrigger, Sender: event.Sender{ID: origin},
		Conversation: origin, Thread: thread(scalar(ce, "subject", "partitionkey")),
		Text: summarize(join(" ", scalar(ce, "type"), scalar(ce, "subject")), ce.Get("data")),
	}), nil
}

// structuredCloudEvent rewrites a binary-mode request in the JSON format, so
// that its attributes are kept in raw.
func structuredCloudEvent(r *Request) ([]byte, error) {
	attributes := map[string]string{}
	for name, value := range r.Headers {
		if name, ok := strings.CutPrefix(strings.ToLower(name), "ce-"); ok {
			attributes[name] = max(attributes[name], decodeAttribute(value))
		}
	}
	mime := r.header("Content-Type")
	if mime != "" {
		attributes["datacontenttype"] = mime
	}
	ce := map[string]any{}
	for name, value := range attributes {
		ce[name] = value
	}
	data, err := parse(r.Body)
	switch {
	case len(r.Body) == 0:
	case err == nil && strings.Contains(strings.ToLower(cmp.Or(mime, "json")), "json"):
		ce["data"] = json.RawMessage(data.Raw)
	case utf8.Valid(r.Body):
		ce["data"] = string(r.Body)
	default:
		ce["data_base64"] = r.Body
	}
	return json.Marshal(ce)
}

// decodeAttribute undoes a header's quoting and percent-encoding. A value that
// is not validly encoded is taken as it is.
func decodeAttribute(value string) string {
	value = strings.TrimSpace(value)
	if len(value) >= 2 && value[0] == '"' && value[len(value)-1] == '"' {
		value = strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(value[1 : len(value)-1])
	}
	if decoded, err := url.PathUnescape(value); err == nil && utf8.ValidString(decoded) {
		return decoded
	}
	return value
}
