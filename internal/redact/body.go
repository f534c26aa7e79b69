package redact

import (
	"slices"
	"strings"

	"github.com/goccy/go-json/jsontext"
	"github.com/tidwall/gjson"
)

// maxNesting is how many documents may lie inside each other, as JSON in a field of a form does.
const maxNesting = 4

// Body masks the credentials, for which remove is true, in a request body of unknown type:
// XML, a URL-encoded or multipart form, JSON, or plain text. A body that has none is unchanged.
func Body(body string, remove func(Member) bool) string {
	m := bodyMasker{remove: remove}
	masked := m.nested(body)
	if strings.Contains(body, "=") && !strings.ContainsAny(strings.TrimSpace(body), " \r\n<") {
		masked = m.form(masked)
	}
	return maskText(masked, remove)
}

// A bodyMasker masks the credentials in one document.
type bodyMasker struct {
	remove  func(Member) bool
	nesting int // the documents around this one
}

// masks reports whether a named value is a credential that is to be masked.
func (m bodyMasker) masks(name, value string) bool {
	return masks(Member{Name: name, Text: value}, m.remove)
}

// nested masks a text that may be a document, which its first characters show.
func (m bodyMasker) nested(text string) string {
	if m.nesting == maxNesting {
		return text
	}
	m.nesting++
	switch start := strings.TrimLeft(text, "\ufeff \t\r\n"); {
	case strings.HasPrefix(start, "<"):
		return m.xml(text)
	case strings.HasPrefix(start, "--"):
		return m.multipart(text)
	case strings.HasPrefix(start, "{"), strings.HasPrefix(start, "["):
		if kept := JSON([]byte(text), m.remove); kept != nil {
			return string(kept)
		}
	}
	return text
}

// WrappedBody is [Body] for the body that OpenHuman hands over, if it is not JSON, as the
// string payload.raw of an event's raw.
// If nothing is masked it returns raw itself.
func WrappedBody(raw []byte, remove func(Member) bool) []byte {
	body := gjson.GetBytes(raw, "payload.raw")
	if body.Type != gjson.String {
		return raw
	}
	masked := Body(body.Str, remove)
	if masked == body.Str {
		return raw
	}
	quoted, _ := jsontext.AppendQuote(nil, masked) // Invalid UTF-8 is replaced, which is all that it reports.
	return slices.Concat(raw[:body.Index], quoted, raw[body.Index+len(body.Raw):])
}
