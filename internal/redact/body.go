package redact

import (
	"net/url"
	"slices"
	"strings"

	"github.com/goccy/go-json/jsontext"
	"github.com/tidwall/gjson"
)

// WrappedBody masks the credentials, for which remove is true, in a request body that
// is not JSON. OpenHuman hands one over as the string payload.raw of an event's raw.
// If nothing is masked it returns raw itself.
func WrappedBody(raw []byte, remove func(Member) bool) []byte {
	body := gjson.GetBytes(raw, "payload.raw")
	if body.Type != gjson.String {
		return raw
	}
	masked := maskText(withoutFormJSON(body.Str, remove), remove)
	if masked == body.Str {
		return raw
	}
	quoted, _ := jsontext.AppendQuote(nil, masked) // Invalid UTF-8 is replaced, which is all that it reports.
	return slices.Concat(raw[:body.Index], quoted, raw[body.Index+len(body.Raw):])
}

// withoutFormJSON removes credentials from the fields of a form that hold JSON, as
// Slack's "payload" does.
func withoutFormJSON(body string, remove func(Member) bool) string {
	fields := strings.Split(body, "&")
	for i, field := range fields {
		name, escaped, _ := strings.Cut(field, "=")
		value, err := url.QueryUnescape(escaped)
		if err != nil || !strings.HasPrefix(value, "{") {
			continue
		}
		if kept := JSON([]byte(value), remove); kept != nil && len(kept) < len(value) {
			fields[i] = name + "=" + url.QueryEscape(string(kept))
		}
	}
	return strings.Join(fields, "&")
}
