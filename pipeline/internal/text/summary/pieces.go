package summary

import (
	"strings"
	"unicode"
)

// splitValues cuts a text into pieces that are by turns a value, such as a word, a number or
// a host's name, and the punctuation after it. Joined, they are the text.
func splitValues(text string) (pieces []string) {
	start, inValue := 0, true
	for at, r := range text {
		isValue := unicode.In(r, unicode.L, unicode.N, unicode.M, unicode.Sc) || strings.ContainsRune("-+_@#%"+ellipsis, r)
		if r == '.' || r == ':' || r == ',' {
			// These hold "10.0.0.7", "08:15" and "50,000" together, but also end a clause.
			next := text[at+1:]
			isValue = inValue && next != "" && (unicode.IsDigit(rune(next[0])) || r == '.' && unicode.IsLower(rune(next[0])))
		}
		if isValue != inValue {
			pieces = append(pieces, text[start:at])
			start, inValue = at, isValue
		}
	}
	return append(pieces, text[start:])
}

// splitWords cuts a text into pieces that are by turns a word, with its punctuation, and
// a space. So paths and lists of any length are one piece each.
func splitWords(text string) (pieces []string) {
	for word := range strings.SplitSeq(text, " ") {
		pieces = append(pieces, word, " ")
	}
	return pieces[:len(pieces)-1]
}

const (
	hexadecimal = "0123456789abcdef-"
	// shortestID is the length from which hexadecimal digits are taken for a random id.
	shortestID = 20
	// keptID is how much of one is enough to tell it from others, as with a commit's.
	keptID = 8
)

// shortenIDs cuts each hash and UUID in a text short, since one costs as many tokens
// as a sentence.
func shortenIDs(text string) string {
	var short strings.Builder
	for text != "" {
		rest := strings.TrimLeft(text, hexadecimal)
		run := text[:len(text)-len(rest)]
		if len(run) >= shortestID && strings.ContainsAny(run, "abcdef") && strings.ContainsAny(run, "0123456789") {
			run = run[:keptID] + ellipsis
		}
		text = strings.TrimLeftFunc(rest, func(r rune) bool { return !strings.ContainsRune(hexadecimal, r) })
		short.WriteString(run)
		short.WriteString(rest[:len(rest)-len(text)])
	}
	return short.String()
}

// isShortID reports whether shortenIDs has made a value.
func isShortID(value string) bool {
	kept, cut := strings.CutSuffix(value, ellipsis)
	return cut && len(kept) == keptID && strings.Trim(kept, hexadecimal) == ""
}
