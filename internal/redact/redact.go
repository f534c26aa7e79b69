// Package redact removes credentials from payloads and events.
//
// Most credentials are removed when a payload is read, and are never stored.
// The few that the agent needs in order to answer, such as Slack's response_url,
// stay in the event's raw. Anything that shows or records an event for another
// purpose than delivering it calls [Message] first.
package redact

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/goccy/go-json/jsontext"
)

// minSecretBytes is the length below which a value is too likely to be an
// ordinary word for it to be taken out of an event's text.
const minSecretBytes = 8

const mask = "[redacted]"

// The names are in lower case, without "_" and "-".
var (
	credentialNames    = []string{"authorization", "cookie", "cookies", "credentials", "interactivity", "responseurl", "responseurls"}
	credentialSuffixes = []string{"token", "secret", "password", "apikey", "privatekey", "secretkey", "accesskey"}
	// A cursor marks a place in a list, and grants nothing.
	cursorSuffixes = []string{"pagetoken", "synctoken", "continuationtoken"}

	dropSeparators = strings.NewReplacer("_", "", "-", "")
)

// IsCredential reports whether a JSON member of this name holds a credential.
func IsCredential(name string) bool {
	name = strings.ToLower(dropSeparators.Replace(name))
	endsIn := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
	return slices.Contains(credentialNames, name) ||
		slices.ContainsFunc(credentialSuffixes, endsIn) && !slices.ContainsFunc(cursorSuffixes, endsIn)
}

// Message returns an event's text and raw without any credential: they are removed from
// raw, and masked where the text repeats one. The bytes of raw are left unchanged.
func Message(text string, raw []byte) (string, []byte) {
	var secrets []string
	raw = JSON(raw, func(m Member) bool {
		if !IsCredential(m.Name) {
			return false
		}
		if len(m.Text) >= minSecretBytes {
			secrets = append(secrets, m.Text, mask)
		}
		return true
	})
	if secrets != nil {
		text = strings.NewReplacer(secrets...).Replace(text)
	}
	return text, WrappedBody(raw, func(m Member) bool { return IsCredential(m.Name) })
}

// assignedValue matches what follows the sign in name=value, name: value and
// "name": "value". Its group is the value.
var assignedValue = regexp.MustCompile(`^\s*\\?["']?((?:Bearer |Basic )?[^\s"'&,;{}\[\]]+)`)

// Text masks the values that follow a credential's name in text that is not
// JSON, such as a payload that was cut short. Text without one is not copied.
func Text(text string) string {
	return maskText(text, func(m Member) bool { return IsCredential(m.Name) })
}

// maskText masks those of the credentials in a text for which remove is true.
func maskText(text string, remove func(Member) bool) string {
	var masked strings.Builder
	copied := 0 // text[:copied] has been copied to masked, or masked
	for at := 0; at < len(text); at++ {
		if text[at] != ':' && text[at] != '=' || !IsCredential(lastName(text[copied:at])) {
			continue
		}
		value := assignedValue.FindStringSubmatchIndex(text[at+1:])
		if value != nil && remove(Member{Name: lastName(text[copied:at]), Text: text[at+1:][value[2]:value[3]]}) {
			masked.WriteString(text[copied : at+1+value[2]])
			masked.WriteString(mask)
			at += value[3]
			copied = at + 1
		}
	}
	if copied == 0 {
		return text
	}
	return masked.String() + text[copied:]
}

// lastName returns the name that text ends in, looking past its closing quote.
func lastName(text string) string {
	text = strings.TrimRight(text, " \t\r\n\"'\\")
	before := strings.TrimRightFunc(text, func(r rune) bool {
		return r == '_' || r == '-' || r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
	})
	return text[len(before):]
}

// A Member is a member of a JSON object that could hold a credential: its value
// is a string other than "", an object or a list.
type Member struct {
	Name  string
	Text  string // the value, if it is a string
	Depth int    // 1 for a member of the outermost object
}

// JSON returns data without the members, at any depth, for which remove is true.
// Every other byte stays as it is. If nothing is removed it returns data itself,
// and if data is not JSON it returns nil, since that cannot be searched.
func JSON(data []byte, remove func(Member) bool) []byte {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var kept []byte
	var copied int64 // data[:copied] has been copied to kept, or removed
	for started := false; !started || decoder.StackDepth() > 0; started = true {
		depth, start := decoder.StackDepth(), decoder.InputOffset()
		parent, read := decoder.StackIndex(depth)
		token, err := decoder.ReadToken()
		if err != nil {
			return nil
		}
		if isName := parent == '{' && read%2 == 0 && token.Kind() == '"'; !isName {
			continue
		}
		removed, err := readIfRemoved(decoder, Member{Name: token.String(), Depth: depth}, remove)
		if err != nil {
			return nil
		}
		if removed {
			kept, copied = appendMembers(kept, data[copied:start]), decoder.InputOffset()
		}
	}
	if copied == 0 {
		return data
	}
	return appendMembers(kept, data[copied:])
}

// readIfRemoved decides about the member whose name was just read. If the member
// is to be removed, the decoder is left after its value.
func readIfRemoved(decoder *jsontext.Decoder, m Member, remove func(Member) bool) (bool, error) {
	switch decoder.PeekKind() {
	case '"':
		value, err := decoder.ReadToken()
		if err != nil {
			return false, err
		}
		m.Text = value.String()
		return m.Text != "" && remove(m), nil
	case '{', '[':
		if remove(m) {
			return true, decoder.SkipValue()
		}
	}
	return false, nil
}

// appendMembers appends the JSON that follows a removed member. If that member
// was the first of its object, the comma after it has to go too.
func appendMembers(kept, rest []byte) []byte {
	if bytes.HasSuffix(bytes.TrimSpace(kept), []byte("{")) {
		rest = bytes.TrimPrefix(bytes.TrimLeft(rest, " \t\r\n"), []byte(","))
	}
	return append(kept, rest...)
}
