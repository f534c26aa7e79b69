package normalize

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/tinyhumansai/tinyeventqueues/internal/redact"
	"github.com/tinyhumansai/tinyeventqueues/pipeline/event"
)

// cloudEventsBody takes the structured, batched and binary modes of the HTTP binding. It
// rewrites a binary request in the structured form, so that its attributes are kept in raw.
func cloudEventsBody(r *Request) (gjson.Result, error) {
	mime := r.header("Content-Type")
	if strings.HasPrefix(strings.ToLower(mime), "application/cloudevents") || r.header("ce-specversion") == "" {
		return parse(r.Body)
	}
	ce := map[string]any{}
	for header, value := range r.Headers {
		if name, ok := strings.CutPrefix(strings.ToLower(header), "ce-"); ok {
			// If a name comes in two cases, map order must not decide.
			other, _ := ce[name].(string)
			ce[name] = max(other, decodeAttribute(value))
		}
	}
	if mime != "" {
		ce["datacontenttype"] = mime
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
	structured, err := json.Marshal(ce)
	return gjson.ParseBytes(structured), err
}

func readCloudEvents(_ *Request, body gjson.Result) ([]event.Event, error) {
	return each(body, cloudEvent)
}

var escapeOrigin = strings.NewReplacer("%", "%25", "#", "%23")

func cloudEvent(ce gjson.Result) ([]event.Event, error) {
	if err := lacks(ce, "specversion", "id", "source", "type"); err != nil {
		return nil, err
	}
	ce = withMaskedData(ce)
	origin, data := redact.URLPasswords(scalar(ce, "source")), ce.Get("data")
	if encoded := ce.Get("data_base64").Str; encoded != "" {
		data = decodeData(encoded, scalar(ce, "datacontenttype"))
	}
	return from(ce, event.Event{
		ID:   escapeOrigin.Replace(origin) + "#" + scalar(ce, "id"),
		Kind: event.KindTrigger, Sender: event.Sender{ID: origin},
		Conversation: origin, Thread: thread(scalar(ce, "subject", "partitionkey")),
		Text: summarize(join(" ", scalar(ce, "type"), scalar(ce, "subject")), data),
	}), nil
}

// withMaskedData masks the credentials in data that is held as a string or in Base64, where
// the search of the event's JSON would not find them.
func withMaskedData(ce gjson.Result) gjson.Result {
	field := ce.Get("data")
	body, encode := field.Str, func(body string) string { return body }
	if encoded := ce.Get("data_base64"); encoded.Str != "" {
		decoded, _ := base64.StdEncoding.DecodeString(encoded.Str) // What precedes a fault is still searched.
		field, body = encoded, string(decoded)
		encode = func(body string) string { return base64.StdEncoding.EncodeToString([]byte(body)) }
	}
	masked := redact.URLPasswords(redact.Body(body, anyCredential))
	if masked == body {
		return ce
	}
	replacement, _ := json.Marshal(encode(masked)) // A string cannot fail.
	// An attribute may repeat the data, and may come before it.
	return gjson.Parse(strings.ReplaceAll(ce.Raw, field.Raw, string(replacement)))
}

// decodeData returns the JSON or the text in data_base64, and nothing for other types.
func decodeData(encoded, mime string) gjson.Result {
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return gjson.Result{}
	}
	mime, _, _ = strings.Cut(strings.ToLower(mime), ";")
	mime = strings.TrimSpace(mime)
	if mime == "" || strings.HasSuffix(mime, "/json") || strings.HasSuffix(mime, "+json") {
		data, _ := parse(decoded) // Data that is not what it claims is left in raw.
		return data
	}
	if strings.HasPrefix(mime, "text/") {
		return gjson.Result{Type: gjson.String, Str: string(decoded)}
	}
	return gjson.Result{}
}

var headerQuoting = strings.NewReplacer(`\"`, `"`, `\\`, `\`)

// decodeAttribute undoes a header's quoting and percent-encoding. A value that
// is not validly encoded is taken as it is.
func decodeAttribute(value string) string {
	value = strings.TrimSpace(value)
	if len(value) >= 2 && value[0] == '"' && value[len(value)-1] == '"' {
		value = headerQuoting.Replace(value[1 : len(value)-1])
	}
	if decoded, err := url.PathUnescape(value); err == nil && utf8.ValidString(decoded) {
		return decoded
	}
	return value
}
