package redact

import (
	"errors"
	"io"
	"mime/multipart"
	"net/url"
	"strings"
)

// form masks the fields of a URL-encoded form, and keeps the others as they are written.
func (m bodyMasker) form(body string) string {
	fields := strings.Split(body, "&")
	for i, field := range fields {
		escapedName, escapedValue, _ := strings.Cut(field, "=")
		name, value := unescape(escapedName), unescape(escapedValue)
		if m.masks(name, value) {
			fields[i] = escapedName + "=" + mask
		} else if masked := m.nested(value); masked != value {
			fields[i] = escapedName + "=" + url.QueryEscape(masked)
		}
	}
	return strings.Join(fields, "&")
}

// unescape takes a text with a stray "%" as it is, since that may still be a credential.
func unescape(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

// multipart masks the parts of a multipart form. Its boundary is read from its first line,
// because a host may hand the body over without its headers.
func (m bodyMasker) multipart(body string) string {
	firstLine, _, _ := strings.Cut(strings.TrimSpace(body), "\n")
	boundary := strings.TrimSpace(strings.TrimPrefix(firstLine, "--"))
	var out strings.Builder
	reader, writer := multipart.NewReader(strings.NewReader(body), boundary), multipart.NewWriter(&out)
	if writer.SetBoundary(boundary) != nil {
		_ = writer.SetBoundary("boundary-of-a-redacted-form") // This one is valid.
	}
	changed := false
	for {
		part, err := reader.NextRawPart()
		if err != nil {
			// What follows a malformed part cannot be searched, so it is left out.
			changed = changed || !errors.Is(err, io.EOF) && out.Len() > 0
			break
		}
		content, cutShort := io.ReadAll(part)
		masked := m.nested(string(content))
		if m.masks(part.FormName(), string(content)) {
			masked = mask
		}
		changed = changed || masked != string(content)
		copied, _ := writer.CreatePart(part.Header) // Writing to a Builder cannot fail.
		_, _ = io.WriteString(copied, masked)
		if cutShort != nil {
			break
		}
	}
	if !changed {
		return body
	}
	_ = writer.Close()
	return out.String()
}
