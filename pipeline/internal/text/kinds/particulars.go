package kinds

import (
	"bytes"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/text/words"
)

// A particular is a part of a text that differs between the repeats of one alert, such as a
// number, an id, a path or a time. This file knows their forms. In doubt a token is taken
// for words, since one alert too many costs less than one that is missed.

// isPath tells "/tmp", "src/main.go" and "a/b/c" from "input/output".
func isPath(token []byte, s shape) bool {
	if !s.has(hasSlash) {
		return false
	}
	slashes := bytes.Count(token, []byte("/")) + bytes.Count(token, []byte(`\`))
	return slashes > 1 || token[0] == '/' || token[0] == '~' || token[0] == '\\' ||
		bytes.IndexByte(bytes.TrimRight(token, "."), '.') >= 0
}

// linkLength returns how much of text continues a link.
func linkLength(text []byte) int {
	for i, b := range text {
		if b <= ' ' || b >= 0x7f || b == '"' || b == '>' || b == '|' {
			return i
		}
	}
	return len(text)
}

// isDottedName tells the name of a host, file or package from that of an event
// or an error, such as "invoice.paid" and "java.io.IOException".
func isDottedName(token []byte) bool {
	first, _, dotted := bytes.Cut(token, []byte("."))
	last := token[bytes.LastIndexByte(token, '.')+1:]
	if !dotted || isOutcome(last) || bytes.HasSuffix(last, []byte("exception")) || bytes.HasSuffix(last, []byte("error")) {
		return false
	}
	return len(last) <= 2 || roleOf(last).is(suffix) || roleOf(first).is(prefix)
}

// isOutcome reports whether word is a verdict or, like "deleted", reads as one.
func isOutcome(word []byte) bool {
	return roleOf(word).is(verdict|boolean) || len(word) > 5 && bytes.HasSuffix(word, []byte("ed")) && !words.IsHex(word) && shapeOf(word) == hasLetter
}

// stem returns the part of an id that names a sort of thing: the device in
// "eth0", or the function in "handle_read_error.790". It may be empty. last is
// the role of the word before.
func stem(id []byte, last role) []byte {
	const functionLength = 12
	rest := bytes.TrimLeft(id, "abcdefghijklmnopqrstuvwxyz_")
	letters := id[:len(id)-len(rest)]
	if number(rest) >= 0 && (last.is(beforeDevice) || roleOf(letters).is(device)) {
		return letters
	}
	if len(rest) > 0 && !isPunctuation(rest[0]) { // the letters of "order_ab12" start the id
		letters = letters[:bytes.LastIndexByte(letters, '_')+1]
	}
	if len(letters) >= functionLength {
		return letters
	}
	return nil
}

// valueOffset returns where the value starts in what follows a key, as in `=v`
// and `": "v"`, or 0 if what came before is no key.
func valueOffset(rest []byte) int {
	at := 0
	switch {
	case len(rest) > 1 && rest[0] == '=':
		at = 1
	case len(rest) > 3 && rest[0] == '"' && rest[1] == ':':
		at = 2
		if rest[at] == ' ' {
			at++
		}
	default:
		return 0
	}
	if rest[at] == '"' || rest[at] == '\'' {
		at++
	}
	return at
}

// isNamingKey reports whether a key such as "host" or "threadId" says that its
// value is a name, whatever that looks like.
func isNamingKey(key []byte) bool {
	key = key[bytes.LastIndexAny(key, "_-.:")+1:]
	return roleOf(key).is(naming) || len(key) > 5 && bytes.HasSuffix(key, []byte("id"))
}
