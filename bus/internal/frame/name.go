package frame

import "strings"

// The names of the broker's own object.
const (
	BusName = "ai.tinyhumans.tinybus.Bus"
	BusPath = "/ai/tinyhumans/tinybus/Bus"
)

const maxNameBytes = 255

// IsBusName reports whether s is a unique or a well-known name.
func IsBusName(s string) bool { return IsUnique(s) || IsInterface(s) }

// IsUnique reports whether s is a name such as the broker gives: ":1.7".
func IsUnique(s string) bool {
	rest, ok := strings.CutPrefix(s, ":")
	return ok && len(s) <= maxNameBytes && parts(rest, ".", isDigit, isDigit) > 0
}

// IsInterface reports whether s is an interface name. Well-known bus names and
// error names have the same form.
func IsInterface(s string) bool {
	return len(s) <= maxNameBytes && parts(s, ".", isLetter, isWordOrHyphen) > 1
}

// IsPath reports whether s is an object path.
func IsPath(s string) bool {
	rest, ok := strings.CutPrefix(s, "/")
	return ok && len(s) <= maxNameBytes && (rest == "" || parts(rest, "/", isWord, isWord) > 0)
}

// IsMember reports whether s is the name of a method or signal.
func IsMember(s string) bool {
	return len(s) <= maxNameBytes && parts(s, ".", isLetter, isWord) == 1
}

func isDigit(c rune) bool        { return '0' <= c && c <= '9' }
func isLetter(c rune) bool       { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_' }
func isWord(c rune) bool         { return isLetter(c) || isDigit(c) }
func isWordOrHyphen(c rune) bool { return isWord(c) || c == '-' }

// parts counts the parts of s. It returns 0 unless each is one character that passes
// first, followed by any number that pass rest.
func parts(s, separator string, first, rest func(rune) bool) (n int) {
	for part := range strings.SplitSeq(s, separator) {
		if part == "" || !first(rune(part[0])) || strings.TrimLeftFunc(part[1:], rest) != "" {
			return 0
		}
		n++
	}
	return n
}
