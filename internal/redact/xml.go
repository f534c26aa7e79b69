package redact

import (
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// An xmlMasker copies an XML document, and masks the credentials in it.
type xmlMasker struct {
	bodyMasker
	source string
	out    strings.Builder

	depth  int
	inName bool // the open element holds the name of the next, as in XML-RPC
	// nextName is the name that was given in that way.
	nextName string
	// credential is the name of the open element that holds one, or "".
	credential      string
	credentialDepth int
}

// xml masks what an element with a credential's name holds, and such attributes. It keeps
// every other byte, and reads on after a fault, so a broken document hides nothing from it.
func (m bodyMasker) xml(document string) string {
	x := xmlMasker{bodyMasker: m, source: document}
	// The decoder takes only UTF-8. Names are ASCII in any encoding that it could
	// be, so a copy with the same offsets and no other bytes will do.
	if !utf8.ValidString(document) {
		ascii := []byte(document)
		for i, b := range ascii {
			if b >= utf8.RuneSelf {
				ascii[i] = '_'
			}
		}
		document = string(ascii)
	}
	for at := 0; at < len(document); {
		at = x.copyFrom(document, at)
	}
	return x.out.String()
}

// copyFrom copies tokens until the end or a fault, and returns where it stopped.
func (x *xmlMasker) copyFrom(document string, start int) (end int) {
	decoder := xml.NewDecoder(strings.NewReader(document[start:]))
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	for from := start; ; from = end {
		token, err := decoder.RawToken()
		end = start + int(decoder.InputOffset())
		if err == nil {
			x.out.WriteString(x.token(token, x.source[from:end]))
			continue
		}
		if !errors.Is(err, io.EOF) {
			end = min(max(end, from+1), len(document))
			x.out.WriteString(x.text(x.source[from:end], x.source[from:end]))
			return end
		}
		return len(document)
	}
}

// token returns what to write for a token that is written as raw in the source.
func (x *xmlMasker) token(token xml.Token, raw string) string {
	switch token := token.(type) {
	case xml.StartElement:
		return x.start(token, raw)
	case xml.EndElement:
		if x.depth == x.credentialDepth {
			x.credential = ""
		}
		x.depth, x.inName = x.depth-1, false
	case xml.CharData:
		return x.text(string(token), raw)
	}
	return raw
}

// start follows an element that opens. Its name may be its own, that in its attribute
// "name" or "key", or the text of a <name> or <key> just before it.
func (x *xmlMasker) start(element xml.StartElement, raw string) string {
	names := []string{element.Name.Local, x.nextName}
	for _, attribute := range element.Attr {
		if holdsName(attribute.Name.Local) {
			names = append(names, attribute.Value)
		}
	}
	if strings.EqualFold(element.Name.Local, "SessionId") { // In SOAP, as Salesforce sends it, this signs its bearer in.
		names = append(names, "session_token")
	}
	x.depth, x.inName, x.nextName = x.depth+1, holdsName(element.Name.Local), ""
	if i := slices.IndexFunc(names, IsCredential); i >= 0 && x.credential == "" {
		x.credential, x.credentialDepth = names[i], x.depth
	}

	masked := false
	for i, attribute := range element.Attr {
		name := attribute.Name.Local
		if strings.EqualFold(name, "value") {
			name = x.credential
		}
		if x.masks(name, attribute.Value) {
			element.Attr[i].Value, masked = mask, true
		}
	}
	if !masked {
		return raw
	}
	return startTag(element, strings.HasSuffix(raw, "/>"))
}

// text returns what to write for a run of text, which may itself be a document.
func (x *xmlMasker) text(text, raw string) string {
	trimmed := strings.TrimSpace(text)
	if x.masks(x.credential, trimmed) {
		return mask
	}
	if x.inName {
		x.nextName = trimmed
	}
	if masked := x.nested(text); masked != text {
		return escapeXML(masked)
	}
	return raw
}

// startTag writes a tag with its prefixes as they were, which an [xml.Encoder] does not.
func startTag(element xml.StartElement, closed bool) string {
	qualified := func(name xml.Name) string { return strings.TrimPrefix(name.Space+":"+name.Local, ":") }
	parts := []string{qualified(element.Name)}
	for _, attribute := range element.Attr {
		parts = append(parts, qualified(attribute.Name)+`="`+escapeXML(attribute.Value)+`"`)
	}
	if closed {
		return "<" + strings.Join(parts, " ") + "/>"
	}
	return "<" + strings.Join(parts, " ") + ">"
}

func escapeXML(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // A Builder cannot fail.
	return escaped.String()
}
