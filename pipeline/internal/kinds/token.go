package kinds

import (
	"bytes"
	"unicode/utf8"

	"github.com/tinyhumansai/tinyeventqueues/pipeline/internal/words"
)

// A shape is the set of character sorts in a token. A token is a word, or
// several with the punctuation that holds an id, address or path together.
type shape uint8

const (
	hasLetter shape = 1 << iota
	hasDigit
	hasDot
	hasSlash
	hasColon
	hasAt
	hasJoiner
	isSingle // a word by itself
)

var asciiShape = func() (table [utf8.RuneSelf]shape) {
	for s, members := range map[shape]string{
		hasLetter: "abcdefghijklmnopqrstuvwxyz", hasDigit: "0123456789",
		hasDot: ".", hasSlash: `/\`, hasColon: ":", hasAt: "@", hasJoiner: "-_+~%#$*",
	} {
		for _, b := range []byte(members) {
			table[b] = s
		}
	}
	return table
}()

func (s shape) has(oneOf shape) bool { return s&oneOf != 0 }

// nextToken returns the bounds of the first token of text at or after from.
// They are equal if there is none.
func nextToken(text []byte, from int) (start, end int, s shape) {
	start, end = from, from
	for end < len(text) {
		next, size := shape(0), 1
		if b := text[end]; b < utf8.RuneSelf {
			next = asciiShape[b]
		} else {
			var class words.Class
			switch class, size = words.First(text[end:]); {
			case class == words.Single && s == 0:
				start, end = words.Next(text, end)
				return start, end, isSingle
			case class == words.Letter, class == words.Mark && s != 0:
				next = hasLetter
			case class == words.Digit:
				next = hasDigit
			}
		}
		if next == 0 {
			if s != 0 {
				break
			}
			start = end + size
		}
		s |= next
		end += size
	}
	return start, end, s
}

// shapeOf returns the shape of part of a token.
func shapeOf(part []byte) shape {
	_, _, s := nextToken(part, 0)
	return s
}

func isSpacedLetter(r rune) bool {
	var buffer [utf8.UTFMax]byte
	class, _ := words.First(utf8.AppendRune(buffer[:0], r))
	return class == words.Letter || class == words.Mark
}

// isPath tells "/tmp", "src/main.go" and "a/b/c" from "input/output".
func isPath(token []byte, s shape) bool {
	if !s.has(hasSlash) {
		return false
	}
	slashes := bytes.Count(token, []byte("/")) + bytes.Count(token, []byte(`\`))
	if asciiShape[token[len(token)-1]&0x7f] == hasSlash && slashes == 1 && !s.has(hasDot) {
		return false
	}
	return slashes > 1 || s.has(hasDot) || token[0] == '/' || token[0] == '~' || token[0] == '\\'
}

// isDottedName tells the name of a host, file or package from that of an event
// or an error, such as "invoice.paid" and "java.io.IOException".
func isDottedName(token []byte) bool {
	first, last := bytes.IndexByte(token, '.'), bytes.LastIndexByte(token, '.')
	if first < 0 || bytes.HasSuffix(token, []byte("exception")) || bytes.HasSuffix(token, []byte("error")) {
		return false
	}
	ending := roleOf(words.Hash(token[last+1:]))
	return ending.is(suffix) || len(token)-last <= 4 && !ending.is(verdict) ||
		roleOf(words.Hash(token[:first])).is(prefix)
}

// isHex reports whether token is only hexadecimal digits and their separators.
func isHex(token []byte) bool {
	for _, b := range token {
		if (b < 'a' || b > 'f') && (b < '0' || b > '9') && b != ':' && b != '-' {
			return false
		}
	}
	return true
}

// number returns the value of a token of at most five ASCII digits, or -1.
func number(token []byte) int {
	if len(token) == 0 || len(token) > 5 {
		return -1
	}
	n := 0
	for _, b := range token {
		if b < '0' || b > '9' {
			return -1
		}
		n = 10*n + int(b-'0')
	}
	return n
}

// trim drops the ASCII punctuation at both ends of a token.
func trim(token []byte) []byte {
	for len(token) > 0 && isPunctuation(token[0]) {
		token = token[1:]
	}
	for len(token) > 0 && isPunctuation(token[len(token)-1]) {
		token = token[:len(token)-1]
	}
	return token
}

func isPunctuation(b byte) bool {
	return b < utf8.RuneSelf && !asciiShape[b].has(hasLetter|hasDigit)
}
