package redact

import (
	"bytes"
	"regexp"
	"strings"
)

var (
	// userinfo matches what follows "//" in a URL that has a password, which is its group. A
	// text may be cut short before the "@". JSON's escapes are matched whole, so JSON stays valid.
	userinfo = regexp.MustCompile(`^[\w.~%!$*+@-]*:((?:[^\s"<>\\]|\\+u[[:xdigit:]]{4})+)(?:@|…)`)
	// notUserinfo matches a host and its port, and an image with its tag and digest.
	notUserinfo = regexp.MustCompile(`^[^:]*:(?:\d+[?#,;|)'\\[:^ascii:]]|[^\s"@]*@sha256:)`)
)

// URLPasswords masks the password of each URL in a text. Text without one is not copied.
func URLPasswords(text string) string {
	var masked strings.Builder
	copied, at := 0, 0 // text[:copied] has been copied to masked, or masked
	afterSlashes := false
	for part := range strings.SplitSeq(text, "/") {
		if afterSlashes && strings.Contains(part, ":") {
			if password := userinfo.FindStringSubmatchIndex(part); password != nil && !notUserinfo.MatchString(part) {
				masked.WriteString(text[copied:at+password[2]] + mask)
				copied = at + password[3]
			}
		}
		afterSlashes = at > 0 && strings.TrimLeft(part, `\`) == "" // JSON may write "//" as "\/\/".
		at += len(part) + 1
	}
	if copied == 0 {
		return text
	}
	return masked.String() + text[copied:]
}

// URLPasswordsInJSON is [URLPasswords] for the strings in JSON. The bytes of data are left unchanged.
func URLPasswordsInJSON(data []byte) []byte {
	if bytes.IndexByte(data, '@') < 0 {
		return data
	}
	return []byte(URLPasswords(string(data)))
}
