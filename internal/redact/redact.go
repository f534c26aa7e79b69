// Package redact removes credentials from payloads and events.
//
// Most credentials are removed when a payload is read, and are never stored.
// The few that the agent needs in order to answer, such as Slack's response_url,
// stay in the event's raw. Anything that shows or records an event for another
// purpose than delivering it calls [Message] first.
package redact

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// minSecretBytes is the length below which a value is too likely to be an
// ordinary word for it to be taken out of an event's text.
const minSecretBytes = 8

const mask = "[redacted]"

// masks reports whether a named value is a credential that is yet to be masked.
func masks(m Member, remove func(Member) bool) bool {
	return m.Text != "" && m.Text != mask && IsCredential(m.Name) && remove(m)
}

// Message returns an event's raw without credentials, and its text with the named ones masked
// where it repeats them. The rest of the text may be a person's words, so it is left to [Text].
// The bytes of raw are left unchanged.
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
	return text, URLPasswordsInJSON(WrappedBody(raw, func(m Member) bool { return IsCredential(m.Name) }))
}

// assignedValue matches what follows the sign in name=value, name: value and
// "name": "value". Its group is the value.
var assignedValue = regexp.MustCompile(`^\s*\\?["']?((?:Bearer |Basic )?[^\s"'&,;{}\[\]]+)`)

// Text masks the passwords of URLs, and the values that follow a credential's name, in text
// that is not JSON, such as a payload that was cut short. Text without one is not copied.
func Text(text string) string {
	return maskText(URLPasswords(text), func(m Member) bool { return IsCredential(m.Name) })
}

// maskText masks those of the credentials in a text for which remove is true.
func maskText(text string, remove func(Member) bool) string {
	var masked strings.Builder
	copied := 0 // text[:copied] has been copied to masked, or masked
	for at := 0; at < len(text); at++ {
		if text[at] != ':' && text[at] != '=' {
			continue
		}
		name := nameOfValue(text[copied:at])
		if !IsCredential(name) {
			continue
		}
		value := assignedValue.FindStringSubmatchIndex(text[at+1:])
		if value != nil && remove(Member{Name: name, Text: text[at+1:][value[2]:value[3]]}) {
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

// pairStart matches a pair up to the sign before its value, as in {"name": "N", "value".
// Its group is the name.
var pairStart = regexp.MustCompile(`(?i)\b(?:name|key)[\\"' ]*[:=][\\"' ]*([\w.-]+)[\\"',\s]+value\W*$`)

// nameOfValue returns the name of the value that follows text and a sign.
func nameOfValue(text string) string {
	const maxPairStartBytes = 128
	name := lastName(text)
	if strings.EqualFold(name, "value") {
		if pair := pairStart.FindStringSubmatch(text[max(0, len(text)-maxPairStartBytes):]); pair != nil {
			return pair[1]
		}
	}
	return name
}

// lastName returns the name that text ends in, looking past its closing quote.
func lastName(text string) string {
	text = strings.TrimRight(text, " \t\r\n\"'\\")
	before := strings.TrimRightFunc(text, func(r rune) bool {
		return r == '_' || r == '-' || r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
	})
	return text[len(before):]
}
