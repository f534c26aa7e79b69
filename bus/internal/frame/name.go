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
	return ok && len(s) <= maxNameBytes && parts(rest, '.', digit, digit) > 0
}

// IsInterface reports whether s is an interface name. Well-known bus names and
// error names have the same form.
func IsInterface(s string) bool {
	return len(s) <= maxNameBytes && parts(s, '.', letter, letter|digit|hyphen) > 1
}

// IsPath reports whether s is an object path.
func IsPath(s string) bool {
	rest, ok := strings.CutPrefix(s, "/")
	return ok && len(s) <= maxNameBytes && (rest == "" || parts(rest, '/', letter|digit, letter|digit) > 0)
}

// IsMember reports whether s is the name of a method or signal.
func IsMember(s string) bool {
	return len(s) <= maxNameBytes && parts(s, '.', letter, letter|digit) == 1
}

// A class is a set of characters. The underscore counts as a letter.
type class uint8

const (
	letter class = 1 << iota
	digit
	hyphen
)

var classes = func() (table [256]class) {
	for c := 'a'; c <= 'z'; c++ {
		table[c], table[c-'a'+'A'] = letter, letter
	}
	for c := '0'; c <= '9'; c++ {
		table[c] = digit
	}
	table['_'], table['-'] = letter, hyphen
	return table
}()

// parts counts the parts of s. It returns 0 unless each is one character of
// first followed by any number of rest.
func parts(s string, separator byte, first, rest class) int {
	n, atStart := 0, true
	for i := range len(s) {
		switch c := classes[s[i]]; {
		case atStart && c&first != 0:
			n, atStart = n+1, false
		case !atStart && s[i] == separator:
			atStart = true
		case atStart || c&rest == 0:
			return 0
		}
	}
	if atStart {
		return 0
	}
	return n
}
